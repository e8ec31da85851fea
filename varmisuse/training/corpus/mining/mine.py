"""Mining's last pass: the parser says which changed words are fixes, and of what kind."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from varmisuse.syntax.parse import Parsed
from varmisuse.training.corpus.files import is_own_code
from varmisuse.training.corpus.fixes import Fix, Kind, offset_of, parse_version, read_at
from varmisuse.training.corpus.mining.commits import FileChange, says_fix, small_changes
from varmisuse.training.corpus.mining.lines import Word, WordChange, word_changes
from varmisuse.training.corpus.mining.other_kinds import kind_at, may_fix_other_kind
from varmisuse.training.corpus.mining.reads import changes_rest_of_unit, is_visible, may_fix_read
from varmisuse.training.corpus.objects import blob_reader
from varmisuse.training.corpus.sources import Source


class _Signature(NamedTuple):
    """What the copies of a change have in common, on whichever branch and line they were made."""

    before: bytes
    between: bytes  # the two names of a swap
    after: bytes
    wrong: bytes
    right: bytes

    def undone(self) -> "_Signature":
        """Return the signature of the change that takes this one back."""
        return self._replace(wrong=self.right, right=self.wrong)


class _Chances(NamedTuple):
    """What a change may be, going by its bytes."""

    read: bool
    other_kind: bool


def mine(source: Source, family: str | None, *, with_reads: bool = True) -> list[Fix]:
    """Return the fixes in a repository's whole history. Without the reads, far fewer commits need a look."""
    with source.fetched(history=True) as clone:
        changes = small_changes(clone, lambda path: is_own_code(path, family), only_if_says_fix=not with_reads)
        return _fixes_among(changes, source.name, clone, with_reads)


def _fixes_among(file_changes: Iterable[FileChange], repo: str, clone: Path, with_reads: bool) -> list[Fix]:
    """Rebased copies count once, and changes that were taken back not at all."""
    judged: dict[_Signature, Fix | None] = {}
    seen: set[_Signature] = set()
    with blob_reader(clone) as read:
        for file_change in file_changes:
            data = read(file_change.old_blob)
            old = data.splitlines()
            new = read(file_change.new_blob).splitlines()
            for change in word_changes(old, new):
                signature = _signature(change)
                seen.add(signature)
                if signature in judged:
                    continue
                chances = _Chances(
                    read=with_reads and may_fix_read(change, old, file_change.subject),
                    other_kind=may_fix_other_kind(change, old, new, file_change.subject),
                )
                if any(chances):
                    judged[signature] = _as_fix(repo, file_change, change, chances, data)

    fixes = []
    for signature, fix in judged.items():
        if not fix:
            continue
        # A line that went the other way in any small commit counts against the less certain kinds.
        was_taken_back = judged.get(signature.undone()) if fix.kind == "read" else signature.undone() in seen
        if not was_taken_back:
            fixes.append(fix)
    return fixes


def _signature(change: WordChange) -> _Signature:
    wrong, second = change.wrong, change.second
    if not second:
        return _Signature(wrong.before.strip(), b"", wrong.after.strip(), wrong.text, change.right)
    between = second.before[len(wrong.before) + len(wrong.text) :]
    return _Signature(wrong.before.strip(), between, second.after.strip(), wrong.text, change.right)


def _as_fix(repo: str, file_change: FileChange, change: WordChange, chances: _Chances, data: bytes) -> Fix | None:
    parsed = parse_version(file_change.path, data)
    if not parsed:
        return None
    encoding = parsed.language.encoding(data)

    def text_of(part: bytes) -> str:
        return part.decode(encoding, errors="replace")

    def column_of(word: Word) -> int:
        return len(text_of(word.before)) + 1

    right = text_of(change.right)
    column = column_of(change.wrong)
    offset = offset_of(parsed, change.line, column)
    second_column = None
    kind: Kind | None
    if change.second:
        second_column = column_of(change.second)
        second_offset = offset_of(parsed, change.line, second_column)
        are_used = kind_at(change.wrong, parsed, offset) and kind_at(change.second, parsed, second_offset)
        kind = "swap" if are_used else None
    else:
        kind = _kind_of_one_name(change, right, parsed, offset, chances, file_change.subject)
    if not kind:
        return None
    return Fix(
        repo=repo,
        commit=file_change.parent,
        fix_commit=file_change.commit,
        path=file_change.path,
        line=change.line,
        column=column,
        wrong=text_of(change.wrong.text),
        right=right,
        kind=kind,
        second_column=second_column,
    )


def _kind_of_one_name(
    change: WordChange, right: str, parsed: Parsed, offset: int, chances: _Chances, subject: str
) -> Kind | None:
    if offset in parsed.shorthands:  # `{a}` to `{b}` changes the key as well
        return None
    read = read_at(parsed, offset)
    if read and is_visible(right, read, parsed):
        # A commit that says that it is a fix may change more of the function.
        is_alone = says_fix(subject) or not changes_rest_of_unit(change, read, parsed)
        return "read" if chances.read and is_alone else None
    return kind_at(change.wrong, parsed, offset) if chances.other_kind else None
