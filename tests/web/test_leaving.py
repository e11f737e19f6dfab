"""A job's end reloads the page, but never over what the user has begun. Held requests fix the order of events."""

import pytest
from playwright.sync_api import expect
from web.serving import PATIENCE_MS, upload

# A drop whose file the browser has yet to find, until `found()` is called.
SLOW_DROP = """() => {
    const file = (resolve) => { window.found = () => resolve(new File(["keyword\\nhats"], "more.csv")); };
    const items = [{ kind: "file", webkitGetAsEntry: () => ({ isFile: true, file }) }];
    dispatchEvent(Object.assign(new Event("drop"), { dataTransfer: { items } }));
}"""


class Gate:
    """Holds every request of the page's until the test lets it through."""

    def __init__(self, tab):
        self.tab, self.held = tab, []

    def hold(self, route):
        self.held.append(route)

    def take(self, ending=""):
        """The first held request whose address has this ending, once there is one."""
        for _ in range(PATIENCE_MS // 20):
            if route := next((route for route in self.held if route.request.url.endswith(ending)), None):
                self.held.remove(route)
                return route
            self.tab.wait_for_timeout(20)
        pytest.fail(f"The page asked for no {ending}")

    def end_job(self):
        """Returns once the page has acted on the news, with the kind of request that it made next."""
        self.take("/progress").fulfill(json={"state": "done", "step": "Done", "done": 1})
        self.held.append(following := self.take())
        return following.request.resource_type

    def open(self, *routes):
        self.hold = lambda route: route.continue_()
        for route in (*routes, *self.held):
            route.continue_()


@pytest.fixture
def project(served):
    name = served.new_project()
    served.ask("PUT", f"projects/{name}/shelves/files?file=list.csv", "keyword\nred boots")
    yield served.root / name
    served.ask("POST", f"projects/{name}/delete")


@pytest.fixture
def gate(tab, served, project):
    """On the Files page, whose first showing always follows a job."""
    gate = Gate(tab)
    tab.route("**/progress", lambda route: gate.hold(route))
    tab.goto(f"{served.link}projects/{project.name}/files")
    tab.route("**/projects/**", lambda route: gate.hold(route))
    return gate


def click(control):
    """Without waiting for the navigation, which is held."""
    control.click(no_wait_after=True)


def stored(project):
    return sorted(file.name for file in (project / "files").iterdir())


def test_an_idle_page_reloads(gate):
    assert gate.end_job() == "document"


def test_a_form_on_its_way_is_not_lost(tab, gate, project):
    click(tab.get_by_label("Remove list.csv"))
    form = gate.take("/remove")
    assert gate.end_job() == "fetch"
    gate.open(form)
    expect(tab.get_by_role("heading", name="Add your exports")).to_be_visible()
    assert stored(project) == []


def test_a_cancel_loads_the_page_once(tab, gate):
    click(tab.get_by_role("button", name="Cancel"))
    gate.take("/cancel").continue_()
    page = gate.take("/files")
    assert gate.end_job() == "fetch"
    with tab.expect_navigation():
        gate.open(page)
    expect(tab.locator("#content")).to_be_focused()


def test_a_link_is_followed(tab, gate):
    click(tab.get_by_role("link", name="Questions"))
    page = gate.take("/questions")
    assert gate.end_job() == "fetch"
    gate.open(page)
    expect(tab.get_by_role("heading", name="Questions")).to_be_visible()


def test_a_link_that_is_stopped_lets_the_page_reload(tab, gate):
    browser = tab.context.new_cdp_session(tab)
    click(tab.get_by_role("link", name="Questions"))
    gate.take("/questions")
    browser.send("Page.stopLoading")
    gate.open()
    expect(tab.get_by_text("plain table")).to_be_visible()


def test_a_drop_that_is_still_being_listed_is_not_lost(tab, gate, project):
    tab.evaluate(SLOW_DROP)
    assert gate.end_job() == "fetch"
    tab.evaluate("found()")
    gate.open()
    expect(tab.get_by_label("Remove more.csv")).to_be_visible()
    assert stored(project) == ["list.csv", "more.csv"]


def test_a_form_does_not_cut_an_upload_short(tab, gate, project):
    tab.locator("input[type=file]").set_input_files(
        [upload("a.csv", "keyword\nhats"), upload("b.csv", "keyword\nmaps")]
    )
    gate.take("/namesakes").continue_()
    first = gate.take("a.csv&among=2")
    click(tab.get_by_label("Remove list.csv"))
    with tab.expect_event("requestfinished"):
        gate.take("/remove").continue_()
    assert gate.end_job() == "fetch"
    gate.open(first)
    expect(tab.get_by_label("Remove b.csv")).to_be_visible()
    assert stored(project) == ["a.csv", "b.csv"]


def test_a_failed_request_for_progress_is_tried_again_and_leaves_the_bar_and_cancel(tab, gate):
    gate.take("/progress").abort()
    expect(tab.locator(".working .alarm")).to_contain_text("keeps trying")
    expect(tab.get_by_role("button", name="Cancel")).to_be_visible()
    gate.take("/progress").fulfill(json={"state": "running", "step": "Reading on", "done": 0.5})
    expect(tab.get_by_text("Reading on")).to_be_visible()
    expect(tab.locator(".alarm")).to_have_count(0)
    assert gate.end_job() == "document"
