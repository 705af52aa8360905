"""Time to build the report of all GUM training documents, and until it answers a click."""

import shutil
import time

from common import arguments, plugcoref, table, trained
from playwright.sync_api import sync_playwright


def main() -> None:
    args = arguments(__doc__)
    key, response = args.corpora / "gum/train.conllu.gz", args.work / "gum-train.conllu"
    # Trained on other documents, so that it errs as much as a real system does.
    model = trained(args.work / "gum-dev.npz", "train", "-in", args.corpora / "gum/dev.conllu.gz")
    plugcoref("predict", "-model", model, "-in", key, "-out", response)
    report = args.work / "gum-train.html"
    build = plugcoref("analyze", key, response, "-out", report)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        started = time.monotonic()
        page.goto(report.resolve().as_uri())
        page.click("nav >> text=Errors")
        page.wait_for_selector("#count")
        opened = time.monotonic() - started
    row = build.cpu, report.stat().st_size / 1e6, f"{opened:.2f}"
    table(("building, CPU s", "MB", "opening and a first click, s"), [row])


if __name__ == "__main__":
    main()
