"""What English words say about a mention."""

from __future__ import annotations

from ..language import by_member

PRONOUNS = {
    form: (forms.split()[0], *agreement)
    for forms, agreement in {
        "i me my mine myself": ("1", "Sing", ""),
        "we us our ours ourselves 's": ("1", "Plur", ""),
        "you your yours yourself yourselves thou thee thy thine ye ya y'all u": ("2", "", ""),
        "he him his himself": ("3", "Sing", "Masc"),
        "she her hers herself": ("3", "Sing", "Fem"),
        "it its itself": ("3", "Sing", "Neut"),
        "they them their theirs themselves em 'em": ("3", "Plur", ""),
    }.items()
    for form in forms.split()
}

DETERMINERS = by_member(
    {
        "definite": "the",
        "indefinite": "a an",
        "demonstrative": "this that these those",
        "quantified": "some any no every each all another many several few most both either such",
    }
)

_MALE = """man boy father dad daddy papa son brother husband uncle nephew grandfather grandpa
    grandson king prince emperor duke earl baron lord sir mr mr. mister gentleman guy boyfriend
    monk priest pope bishop chairman spokesman businessman congressman policeman lad fellow widower
    actor groom god dude aaron adam adrian alan albert alexander alfred ali andrew andy anthony
    antonio arthur barack ben benjamin bernard bill billy bob bobby brad brian bruce carl carlos
    charles charlie christian christopher colin craig dan daniel dave david dennis derek dick
    donald doug douglas edgar edmund edward eric ernest eugene francis frank franz fred frederick
    friedrich gary george gerald gordon graham greg gregory hans harold harry henry herbert howard
    hugh ian isaac ivan jack jacob jacques jake james jason jeff jeffrey jeremy jerry jesus jim
    jimmy joe joel johann john johnny jon jonathan jose josé joseph josh joshua juan justin karl
    keith ken kenneth kevin kyle larry lawrence leo leonard lewis louis luis luke marco marcus
    mario mark martin matt matthew max michael mike mohammed muhammad nathan neil nicholas nick
    noah oliver oscar otto patrick paul pedro pete peter phil philip pierre ralph ray raymond
    richard rick rob robert roger ron ronald roy russell ryan samuel scott sean simon stanley
    stephen steve steven ted theodore thomas tim timothy todd tom tommy tony victor vincent
    vladimir walter wayne wilhelm william"""
_FEMALE = """woman girl mother mom mum mommy mama daughter sister wife aunt niece grandmother
    grandma granddaughter queen princess empress duchess countess lady madam madame mrs mrs. ms ms.
    miss girlfriend nun chairwoman spokeswoman businesswoman widow actress bride goddess maid
    waitress abigail agnes alice alison amanda amelia amy angela ann anna anne annie barbara
    beatrice beth betty brenda carol caroline carolyn catherine charlotte christina christine
    claire clara cynthia deborah diana diane donna doris dorothy edith eleanor elena eliza
    elizabeth ella ellen emily emma esther eva eve evelyn fanny florence frances gloria grace
    hannah harriet heather helen hillary irene isabel isabella jane janet jennifer jenny jessica
    jill joan joanna josephine joyce judith judy julia julie karen kate katherine kathleen kathryn
    kathy katie kelly kim laura lauren lily linda lisa louise lucy lydia margaret maria marie
    marilyn martha mary megan melissa michelle molly monica nancy natalie nicole nina nora olga
    olivia pamela patricia paula rachel rebecca rita rose ruth sally samantha sandra sara sarah
    sharon sophia sophie stephanie sue susan sylvia teresa theresa victoria virginia wendy"""
GENDERS = dict.fromkeys(_MALE.split(), "Masc") | dict.fromkeys(_FEMALE.split(), "Fem")

SEMANTIC_CLASSES = by_member(
    {
        "person": """person people child kid baby parent friend student teacher professor doctor dr
            dr. nurse patient author writer reader editor poet painter singer player coach athlete
            president minister senator governor mayor leader member officer official judge justice
            lawyer attorney counsel client customer user worker employee employer manager director
            owner founder researcher scholar participant speaker learner listener viewer visitor
            tourist traveler traveller resident citizen neighbor neighbour partner colleague guest
            host soldier captain general chief secretary candidate voter victim witness defendant
            plaintiff petitioner respondent driver pilot farmer engineer designer developer expert
            individual adult teenager infant human someone somebody anyone anybody everyone
            everybody nobody cousin sibling spouse stranger enemy hero fan critic reporter
            spokesperson servant master slave prisoner philosopher composer producer consumer folk
            agent assistant boss chef cook dancer guard immigrant migrant native lover passenger
            performer photographer relative ruler saint survivor volunteer winner youth""",
        "group": """company government team group family committee organization organisation
            party police army court council agency department board band club firm corporation
            community university school college church bank association commission congress senate
            parliament administration crew staff union institution institute foundation ministry
            audience crowd couple public society generation population jury military network""",
        "place": """city town village country state region area island place location site park
            street road river lake sea ocean mountain valley beach coast world land district county
            province capital room house home building hotel restaurant museum station airport
            kitchen garden office store shop market forest neighborhood nation kingdom planet""",
        "time": """time year month week day night morning evening afternoon hour minute second
            moment century decade period season summer winter spring autumn today yesterday tomorrow
            tonight weekend monday tuesday wednesday thursday friday saturday sunday january
            february march april may june july august september october november december era""",
        "animal": "animal dog cat horse bird fish cow mouse rat pig sheep chicken bear lion insect",
        "abstract": """idea question problem issue reason result fact way method approach theory
            study analysis process system model plan decision effect change case point story""",
    }
)
PERSON_ENDINGS = ("ist", "ician", "arian", "man", "ess", "ator", "ee")
ABSTRACT_ENDINGS = ("tion", "sion", "ment", "ity", "ness", "ism", "ance", "ence", "ship", "ing")

SPEECH_VERBS = frozenset(
    """say says saying tell told ask asked add added reply replied explain explained state stated
    write wrote think thought whisper whispered shout shouted cry cried answer answered""".split()
)

CLOSED_CLASS = by_member(
    {
        "PRON": """i me my mine myself we us our ours ourselves you your yours yourself yourselves
            thou thee thy thine thyself ye he him his himself she her hers herself it its itself
            they them their theirs themselves who whom whose which""",
        "DET": "the a an this that these those some any no every each all both another",
        "ADP": """of in on at to for with by from about into over under between through without
            after before near upon as than like where when""",
        "CCONJ": "and or but nor",
        "PART": "'s ’s not n't",
        "AUX": "is are was were be been being am has have had do does did will would can could",
    }
)
COMMON_WORDS = frozenset(
    "the and of is was you that with it this he she they his are "
    "him her them their its we himself herself".split()
)
TITLES = frozenset("mr mrs ms miss sir lady lord madam madame monsieur aunt uncle".split())
FOCUS_WORDS = frozenset("just only even simply exactly like not also especially uh um ,".split())
STEM_ENDINGS = tuple("ations ation ings ing ions ion ments ment ed es s e".split())
