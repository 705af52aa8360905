"""The report in a real browser."""

from dataclasses import replace

from browsing import expect
from helpers import annotated, pro_drop, wait_until

import plugcoref
from plugcoref import Annotation, Entity, Mention
from plugcoref.analysis.extraction import analyze


def test_from_overview_to_category_to_error_to_explanation(show, analysis, model_path):
    page = show(analysis, model=plugcoref.load(model_path))
    expect(page.locator(".figures")).to_contain_text(f"{analysis.scores.conll:.2f}")
    wanted = analysis.errors.filter(kind="precision", anaphor_type="pronoun")
    page.click("[data-chart=anaphor_type] a.precision[title$=pronoun]")
    expect(page.locator("#count")).to_have_text(f"{len(wanted)} errors")
    page.click("tbody tr")
    expect(page.locator(".mention.selected")).to_contain_text(wanted[0].anaphor.text)
    expect(page.locator(".arrows .precision")).to_have_count(1)
    expect(page.locator("#why tr.chosen")).to_contain_text(wanted[0].antecedent.text)
    expect(page.locator("#why td.feature").first).to_contain_text("=")
    page.keyboard.press("n")
    expect(page.locator("aside")).to_contain_text(
        f"{wanted[1].anaphor.text} → {wanted[1].antecedent.text}"
    )
    page.keyboard.press("p")
    page.wait_for_url(f"**error={list(analysis.errors).index(wanted[0])}")
    page.reload()
    expect(page.locator(".mention.selected")).to_contain_text(wanted[0].anaphor.text)


def test_arrows_follow_resizing_and_scrolling(show, analysis):
    page = show(analysis, "#view=text&doc=0&mention=1.0")
    tips_touch_their_mentions = """() =>
      [...document.querySelectorAll(".arrows polygon")].every(tip => {
        const x = tip.getBoundingClientRect();
        return [...document.querySelectorAll(".mention")].some(m => {
            const box = m.getClientRects()[0];
            return box && Math.abs(box.left + box.width / 2 - x.left - x.width / 2) < 1
                && Math.min(Math.abs(box.top - x.bottom), Math.abs(box.bottom - x.top)) < 1;
        })})"""
    assert page.locator(".arrows polygon").count() > 3
    for width in (1280, 390):
        page.set_viewport_size({"width": width, "height": 500})
        page.mouse.wheel(0, 150)
        page.wait_for_timeout(300)
        wait_until(lambda: page.evaluate(tips_touch_their_mentions))
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_users_text_stays_text(show):
    words = ["</script> <img/src=x/onerror=alert(1)> <!-- {{7*7}} &amp;"]
    key, response = (annotated(words, clusters, "<b>id") for clusters in ([[(0, 0), (1, 1)]], []))
    page = show({"</title><i>": analyze([key], [response])}, "#view=errors")
    page.click("tbody tr")
    for word in words[0].split():
        expect(page.locator(".card.text")).to_contain_text(word)
    expect(page.locator("h1")).to_have_text("<b>id")
    assert page.title().startswith("</title><i>")
    assert page.locator("img").count() == 0


def test_a_response_alone_with_gaps_crossing_and_right_to_left(show):
    mentions = [Mention((0, 2)), Mention((2, 3, 4))], [Mention((1, 2, 3))]
    page = show([annotated(["דנה ראתה את הספר שלה"], mentions)])
    labels = page.locator(".card.text sub").evaluate_all("all => all.map(s => s.dataset.label)")
    assert labels == ["1/2", "2/2"]
    assert (
        page.evaluate("getComputedStyle(document.querySelector('.card.text p')).direction") == "rtl"
    )
    page.click(".entities a")
    page.locator(".members a").last.click()
    expect(page.locator(".arrows g")).to_have_count(1)


def test_a_zero_that_the_response_lacks_is_shown(show, tmp_path):
    (tmp_path / "key.conllu").write_text(pro_drop(1))
    response = annotated(["Ana vino", "Luego fue a el mar"], [], "d0")
    page = show(analyze(tmp_path / "key.conllu", [response]), "#view=text&doc=0&error=0")
    expect(page.locator(".selected .zero")).to_have_text("∅")


def test_an_entity_is_followed_across_documents(show):
    def side(ids):
        return [
            annotated([f"The quake hit {at}"], [], f"d{at}")._replace(
                annotation=replace(Annotation((Entity(id, (Mention((1,)),)),)), cross_document=True)
            )
            for at, id in enumerate(ids)
        ]

    page = show(analyze(side("aaa"), side("aab")), "#view=text&doc=0&mention=0.0")
    expect(page.locator("aside")).to_contain_text("G1 in 2 other documents")
    page.locator(".elsewhere a").nth(1).click()
    expect(page.locator("h1")).to_have_text("d2")
