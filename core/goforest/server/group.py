"""One group of an open analysis. Pages hold this, so what they change or start cannot reach another group."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from goforest.analysis import Analysis
from goforest.result import Result
from goforest.server.entry import Entry
from goforest.server.jobs import Job

TRAINING = "training"  # the job of the whole analysis that grows the trees that its groups lack


@dataclass(frozen=True)
class GroupEntry:
    """The group at `index` of `whole`. Unlike its name, the index cannot change while a job runs."""

    whole: Entry
    index: int = 0

    @property
    def id(self) -> str:
        return self.whole.id

    @property
    def path(self) -> Path:
        return self.whole.path

    @property
    def key(self) -> str:
        """Tells it from every other group of every analysis."""
        return f"{self.id}-{self.index}"

    @property
    def analysis(self) -> Analysis:
        return self.whole.turned_to(self.index)

    def jobs_among(self, running: set[str]) -> set[str]:
        """Of these jobs of the whole analysis, those that bear on this group, by the names that pages give them."""
        if self.whole.n_groups > 1 and not self.analysis.is_provisional:
            running = running - {TRAINING}
        parts = (name.partition("@") for name in running)
        return {name for name, _, index in parts if index in ("", str(self.index))}

    def change(self, edit: Callable[[Analysis], Analysis]) -> None:
        def edit_one(whole: Analysis) -> Analysis:
            groups = list(whole.groups.values())
            groups[self.index] = edit(Analysis.of_all(groups, self.index))
            return Analysis.of_all(groups)

        self.whole.change(edit_one)

    def change_and_save(self, edit: Callable[[Analysis], Analysis]) -> None:
        """For a change that no job follows."""
        self.change(edit)
        self.whole.start_saving()

    def keep(self, name: str, result: Result) -> None:
        """Add a result and save."""
        self.change(lambda analysis: analysis.with_result(name, result))
        self.whole.save()

    def start_job(self, name: str, label: str, work: Callable[[Job], None], *, follows: bool = False) -> None:
        """As `Entry.start_job`. Other groups may run a job of the same name."""
        group = self.analysis.group if self.whole.n_groups > 1 else ""

        def named_work(job: Job) -> None:
            job.group = group
            work(job)

        label = f"{label} ({group})" if group else label
        self.whole.start_job(self.whole.job_name(name, self.index), label, named_work, follows=follows)

    def compute(
        self, name: str, label: str, function: Callable[[Analysis, Job], Result], *, follows: bool = False
    ) -> None:
        """Start a job that keeps function(analysis, report) as the result `name`."""

        def work(job: Job) -> None:
            before = self.analysis.alone
            result = function(before, job)
            self.change(lambda now: now.with_result(name, result, computed_on=before))

        self.start_job(name, label, work, follows=follows)


def groups_of(entry: Entry) -> list[GroupEntry]:
    """The one that was on screen last comes first, and those that nobody has looked at come last."""
    order = dict.fromkeys([*entry.looked_at, *range(entry.n_groups)])
    return [GroupEntry(entry, index) for index in order]
