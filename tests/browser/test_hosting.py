"""Several visitors on one server: links, keys, the queue, limits and failed saves."""

from playwright.sync_api import expect

from goforest.analysis import Analysis, load_analysis
from tests.support.browsing.steps import saved, train
from tests.support.samples import PLANTED, go_dataset, trained


def button(tab, name):
    return tab.page.get_by_role("button", name=name)


def test_a_link_reads_and_a_double_click_on_it_makes_one_copy(tab, server):
    shared = server.add(trained())
    before = (path := server.shelves.find(shared)).read_bytes()
    tab.open("train", analysis=shared, term=PLANTED, **{"class": "up"})
    expect(tab.page.get_by_test_id("stSidebar")).to_contain_text("Shared with you")
    button(tab, "Grow 1,000 more trees").dblclick()
    expect(button(tab, "Grow 1,200 more trees")).to_be_enabled()
    selected = tab.wait_for_jobs().selection
    assert (selected["analysis"] != shared, selected["class"], selected["term"]) == (True, "up", PLANTED)
    assert saved(server, tab).n_trees == 1200
    expect(tab.visit("Save and share").rows("shelf")).to_have_count(1)
    button(tab.open("train", analysis=shared), "Grow 1,000 more trees").click()
    expect(button(tab, "Grow 1,200 more trees")).to_be_enabled()
    assert tab.wait_for_jobs().selection["analysis"] not in (shared, selected["analysis"])
    assert path.read_bytes() == before


def test_a_job_waits_its_turn_and_only_its_own_visitor_cancels_it(new_tab, new_server):
    server = new_server(GOFOREST_JOBS="1")
    ann, bob = new_tab(server), new_tab(server)
    train(ann.open("train", analysis=ann.add(Analysis.of(go_dataset(3000)))), 200_000)
    expect(ann.main).to_contain_text("Provisional")
    bob.open("train", analysis=ann.selection["analysis"])
    expect(bob.page.locator(".st-key-job-training")).to_contain_text("Growing 200,000 trees")
    expect(button(bob, "Cancel")).to_have_count(0)
    train(bob.open("train", analysis=bob.add(Analysis.of(go_dataset()))), 100)
    expect(bob.page.locator(".st-key-job-training")).to_contain_text("number 1 in the queue")
    button(ann, "Cancel").click()
    expect(button(bob, "Grow 1,000 more trees")).to_be_enabled()


def test_every_page_says_what_is_unsaved_until_a_save_works(tab, server):
    tab.open("train", analysis=tab.add(Analysis.of(go_dataset(3000))))
    train(tab, 200_000)
    expect(tab.main).to_contain_text("Provisional")
    path = server.shelves.find(tab.selection["analysis"])
    aside = path.parent.rename(server.folder / "aside")
    path.parent.touch()  # a file in the folder's place fails each write, even for root
    expect(tab.main).to_contain_text("Not saved in “A made-up study”")
    button(tab, "Cancel").click()
    expect(tab.wait_for_jobs().open().main).to_contain_text("00 trees. File exists. GO Forest keeps trying")
    n_saved = load_analysis(aside / path.name).n_trees
    path.parent.unlink()
    aside.rename(path.parent)
    expect(tab.main).not_to_contain_text("Not saved")
    assert load_analysis(path).n_trees > n_saved


def test_each_folder_has_its_own_cookie_and_a_replaced_key_lists_nothing(tab, server, new_server):
    tab.add(trained())
    other = tab.server = new_server()
    other.add(trained()), other.add(trained())
    expect(tab.open("saved", key=other.shelves.owner_key()).rows("shelf")).to_have_count(2)
    tab.server = server
    expect(tab.open("saved").rows("shelf")).to_have_count(1)
    tab.server = other
    expect(tab.open("saved").rows("shelf")).to_have_count(2)
    (other.folder / "owner.key").unlink()
    expect(tab.open("saved").rows("shelf")).to_have_count(0)
    expect(tab.open("saved", key=other.shelves.owner_key()).rows("shelf")).to_have_count(2)


def test_a_browser_with_the_released_cookie_keeps_its_analyses(tab, server):
    server.add(trained(), key := "1" * 32)
    tab.context.add_cookies([{"name": "goforest_key", "value": key, "url": server.url}])
    expect(tab.open("saved").rows("shelf")).to_have_count(1)
