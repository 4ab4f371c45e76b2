"""Training in the background, several users, restarts, and the `goforest` command."""

import os
import re
import signal
import subprocess
import sys

import pandas as pd
from playwright.sync_api import expect

from goforest.analysis import Analysis, load_analysis, save_analysis
from tests.support.browsing.steps import saved, train
from tests.support.samples import go_dataset, trained


def test_training_survives_a_reload_and_can_be_cancelled_and_continued(tab, server):
    train(tab.open("train", analysis=tab.add(Analysis.of(go_dataset(3000)))), 200_000)
    expect(tab.main).to_contain_text("Provisional")
    tab.page.reload()
    expect(tab.page.locator(".st-key-job-training")).to_contain_text("Growing 200,000 trees")
    tab.page.locator(".st-key-cancel-training button").click()
    expect(tab.wait_for_jobs().visit("Rankings").main).to_contain_text("Training was stopped")
    assert 300 <= saved(server, tab).n_trees < 200_000
    tab.page.get_by_role("button", name="Continue training").click()
    expect(tab.main).to_contain_text("The order will firm up")
    tab.page.locator(".st-key-cancel-training button").click()
    tab.wait_for_jobs()


def test_two_users_train_at_once_and_each_lists_only_their_own(new_tab, server):
    common = server.add(trained())
    users = [new_tab().open("train", analysis=common) for _ in range(2)]
    for seed, user in enumerate(users, 1):
        train(user, 4000, seed)
    for seed, user in enumerate(users, 1):
        expect(user.page.get_by_test_id("stSidebar")).to_contain_text(re.compile(f"4,000 trees.*seed {seed}"))
        user.wait_for_jobs().visit("Save and share").page.reload()
        expect(user.rows("shelf")).to_have_count(1)
        expect(user.rows("shelf")).to_have_attribute("data-pick", user.selection["analysis"])
        pd.testing.assert_frame_equal(
            saved(server, user).trained.rankings, trained(trees=4000, seed=seed).trained.rankings
        )
    guest = new_tab().open("saved", analysis=users[0].selection["analysis"], key="0" * 32)
    expect(guest.main).to_contain_text("A made-up study")
    expect(guest.rows("shelf")).to_have_count(0)
    expect(guest.page.get_by_role("button", name="Delete this analysis")).to_have_count(0)
    assert load_analysis(next(server.folder.glob(f"*/{common}.goforest"))).n_trees == 200


def test_analyses_reopen_after_the_server_is_killed(new_tab, new_server):
    own_server = new_server()
    tab = new_tab(own_server).open("train", analysis=own_server.add(trained()))
    train(tab, 500, seed=3)
    expect(tab.page.get_by_test_id("stSidebar")).to_contain_text("500 trees")
    tab.wait_for_jobs().page.goto("about:blank")
    own_server.kill()
    own_server.start()
    tab.open().rows("shelf").click()
    expect(tab.page.locator(".st-key-findings .diagram")).to_contain_text("process 20")
    expect(tab.page.get_by_test_id("stSidebar")).to_contain_text("seed 3")


def test_ctrl_c_keeps_the_trees_that_were_shown(new_tab, new_server):
    tab = new_tab(server := new_server())
    train(tab.open("train", analysis=tab.add(Analysis.of(go_dataset(3000)))), 200_000)
    expect(tab.page.get_by_test_id("stSidebar")).to_contain_text(re.compile("(1|7|37),500 trees"))
    server.process.send_signal(signal.SIGINT)
    assert server.process.wait() == 0
    assert 1500 <= saved(server, tab).n_trees < 200_000


def test_the_command_serves_on_localhost_and_opens_a_saved_analysis(tab, tmp_path):
    save_analysis(trained(), tmp_path / "analysis.goforest")
    command = [sys.executable, "-c", "from goforest.cli import main; main()", "--no-browser", "--open", "."]
    environment = os.environ | {"GOFOREST_ANALYSES": str(tmp_path / "analyses")}
    with subprocess.Popen(
        command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            url = next(line for line in process.stdout if "GO Forest is at" in line).split()[-1]
            assert url.startswith("http://localhost:")
            tab.page.goto(url)
            expect(tab.page.locator(".st-key-findings .diagram")).to_contain_text("process 20")
            assert list(tab.settle().selection) == ["analysis"]
            expect(tab.visit("Start").rows("shelf")).to_have_count(1)
        finally:
            process.kill()
