import threading

from playwright.sync_api import expect
from services.own_site import OwnSite, page
from web.serving import upload


def test_the_site_is_fetched_only_when_asked_and_resumes_after_cancelling(served, tab):
    with OwnSite() as site:
        released = threading.Event()
        site.routes["/oak"] = [lambda _: released.wait(60) and None, page("Oak", "/gone")]
        shown = f"keyword,url,clicks,impressions,position\nash table,{site.url}/ash,5,100,3\n"
        tab.goto(served.link)
        tab.locator("input[type=file]").set_input_files(upload("Queries.csv", shown))
        expect(tab.get_by_role("button", name="Make the plan")).to_be_visible()
        address, fetch = tab.get_by_label("Its address"), tab.get_by_role("button", name="Fetch my site")
        address.fill("not a site")
        fetch.click()
        expect(tab.locator(".alarm")).to_contain_text("not a site's address")
        assert not site.asked

        address.fill(site.url)
        fetch.click()
        expect(tab.get_by_text("Page 3: /oak")).to_be_visible()
        tab.get_by_role("button", name="Cancel").click()
        expect(tab.get_by_text("Cancelled.")).to_be_visible()
        released.set()
        fetch.click()
        expect(tab.get_by_text("pulled pages")).to_be_visible()
        expect(tab.get_by_text("Fetched 3 pages")).to_be_visible()
        expect(tab.get_by_text("/gone: The site answered HTTP 404.")).to_be_visible()
        assert site.pages_asked == ["/ash", "/", "/oak", "/oak", "/gone"]
