"""What was read and how it was understood. Every report opens with this."""

from pydantic import BaseModel


class ReleaseInfo(BaseModel):
    name: str
    title: str = ""
    source: str
    commit: str | None = None
    pinned_commit: str | None = None
    files: int = 0
    synthetic: bool = False
    # Where `PATH#LINE` can be appended to link to a file at this commit, if the host is known.
    link_base: str | None = None
    # What a reader must know before anything else, most important first.
    notices: list[str] = []


class DataInfo(BaseModel):
    runs: int = 0
    answers: int = 0
    # None in a report from before they were counted.
    valid_answers: int | None = None
    instruments: list[str] = []
    models: list[str] = []
    questions: int = 0
    attempts: int = 0
    summaries: int = 0


class GroupInfo(BaseModel):
    name: str
    origin: str
    holds_runs: bool = True
    files: int
    sample: str | None = None
    reading: str
    evidence: list[str] = []
    doubts: list[str] = []


class FileInfo(BaseModel):
    """Files that were not read, for one reason."""

    status: str
    reason: str
    count: int
    look_like_results: bool
    paths: list[str]


class Understanding(BaseModel):
    groups: list[GroupInfo] = []
    not_read: list[FileInfo] = []
    # Of the files that look like results, the share that was read with no doubt. None if there are none.
    share: float | None = None


class RunInfo(BaseModel):
    """The only part of a report that may differ between two runs on the same input."""

    command: str = ""
    created: str = ""
    versions: dict[str, str] = {}


class Provenance(BaseModel):
    release: ReleaseInfo
    data: DataInfo = DataInfo()
    understanding: Understanding = Understanding()
    # Why this cannot be taken as a whole account. Any entry makes the exit status 3.
    incomplete: list[str] = []
    run: RunInfo = RunInfo()
