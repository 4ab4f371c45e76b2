"""No page can change an analysis that is not the visitor's."""

import pytest
from streamlit.testing.v1 import AppTest

from goforest.server import store
from goforest.server.shelves import new_token
from tests.support.samples import trained

CHANGES = [
    "whole.change(lambda analysis: analysis.with_name('New'))",
    "whole.start_job('a', 'A', print)",
    "change(lambda analysis: analysis.with_name('New'))",
    "change_and_save(lambda analysis: analysis.with_name('New'))",
    "keep('a', None)",
    "start_job('a', 'A', print)",
    "compute('a', 'A', print)",
    "whole.dismiss('a')",
]


@pytest.mark.parametrize("change", CHANGES)
def test_a_page_that_forgets_own_changes_nothing(change, tmp_path, monkeypatch):
    monkeypatch.setenv("GOFOREST_ANALYSES", str(tmp_path))
    opened = store.Store()
    monkeypatch.setattr(store, "_make_store", lambda: opened)
    entry = opened.add(trained(), new_token())
    entry.save()
    script = "import components.shell.page\nfrom goforest.server.store import store\n"
    script += f"from goforest.server.group import GroupEntry\nGroupEntry(store().get('{entry.id}')).{change}"
    [failure] = AppTest.from_string(script, default_timeout=60).run().exception
    assert "only what `own` gave it" in failure.message or "redacted" in failure.message
    assert (entry.analysis, entry.jobs) == (trained(), {})
