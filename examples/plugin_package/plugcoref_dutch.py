"""Dutch, with just enough words to show how a language is written."""

code = "nl"
version = 1
common_words = ("de", "het", "een", "van", "niet", "hij", "zij", "zijn", "haar", "ook", "naar")
pronouns = {
    **dict.fromkeys(("ik", "mij", "me", "mijn"), ("ik", "1", "Sing", "")),
    **dict.fromkeys(("jij", "je", "jou", "jouw"), ("jij", "2", "Sing", "")),
    **dict.fromkeys(("hij", "hem", "zijn"), ("hij", "3", "Sing", "Masc")),
    **dict.fromkeys(("zij", "ze"), ("zij", "3", "", "")),  # she, or they
    "haar": ("zij", "3", "Sing", "Fem"),
    **dict.fromkeys(("wij", "we", "ons", "onze"), ("wij", "1", "Plur", "")),
    **dict.fromkeys(("hen", "hun"), ("zij", "3", "Plur", "")),
}
determiners = {"de": "definite", "het": "definite", "een": "indefinite", "deze": "demonstrative"}
genders = {"man": "Masc", "vader": "Masc", "vrouw": "Fem", "moeder": "Fem"}
semantic_classes = dict.fromkeys(genders, "person") | {"stad": "place", "jaar": "time"}
speech_verbs = ("zeggen", "vragen", "antwoorden")
titles = ("meneer", "mevrouw")
closed_class = dict.fromkeys(pronouns, "PRON") | dict.fromkeys(determiners, "DET")
