"""Answering a plan's questions in a browser."""

from playwright.sync_api import expect
from web.serving import upload

import queryworth as qw


def test_one_click_answers_and_plans_again_and_another_undoes_it(tab, served):
    kinds = ("wool", "ankle", "hiking", "silk", "dress", "zentrako")
    tab.goto(served.link)
    with tab.expect_file_chooser() as chooser:
        tab.get_by_role("button", name="Choose files").click()
    rows = "".join(f"{kind} socks,{2000 + 100 * at}\n" for at, kind in enumerate(kinds))
    chooser.value.set_files(upload("list.csv", f"keyword,volume\n{rows}"))
    # A click waits until the page is shown, which is after its script has run. A key press does not.
    tab.get_by_label("Site", exact=True).click()
    tab.keyboard.press("Enter")
    tab.get_by_role("link", name="Answer").click()
    question = tab.get_by_role("form", name="Is “zentrako” another company")
    expect(question).to_contain_text("zentrako socks")
    folder = served.root / tab.url.split("/")[-2]

    question.get_by_role("button", name="No, or we sell or cover it").click()
    expect(tab.get_by_role("heading", name="Your answers")).to_be_visible()
    expect(question).to_have_count(0)
    assert qw.load(folder / "plan-2").settings.include == ("zentrako",)

    tab.get_by_role("button", name="Undo the answer").click()
    expect(question).to_be_visible()
    assert qw.read_settings(folder / "queryworth.toml").include == ()
