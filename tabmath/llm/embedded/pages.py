"""Which pages of the key-value cache hold what, so that prompts can share a prefix."""

import collections
import hashlib

import numpy as np

from tabmath.networks.paged_attention import PAGE_SIZE


class PagePool:
    """Hands out pages, longest idle first. An idle page keeps its contents until it is reused."""

    def __init__(self, pages: int) -> None:
        self._idle = collections.OrderedDict.fromkeys(range(pages))
        self._users = [0] * pages
        self._page_by_prefix: dict[bytes, int] = {}
        self._prefix_by_page: dict[int, bytes] = {}

    def reserve(self, prefix: list[int], length: int) -> tuple[list[int], int] | None:
        """Pages for `length` tokens that start with `prefix`, and how many of those they hold.

        Returns None if too few are idle. The new pages are offered to later callers at once, so
        callers must fill their pages in the order in which they reserved them.
        """
        digests = _prefix_digests(prefix)
        pages = []
        for digest in digests:
            if digest not in self._page_by_prefix:
                break
            pages.append(self._page_by_prefix[digest])
        shared = len(pages)
        missing = -(-length // PAGE_SIZE) - shared
        if missing + sum(page in self._idle for page in pages) > len(self._idle):
            return None
        for page in pages:
            self._idle.pop(page, None)
        pages += [self._recycle() for _ in range(missing)]
        for digest, page in zip(digests[shared:], pages[shared:], strict=False):
            self._page_by_prefix[digest], self._prefix_by_page[page] = page, digest
        for page in pages:
            self._users[page] += 1
        return pages, shared * PAGE_SIZE

    def release(self, pages: list[int]) -> None:
        for page in reversed(pages):  # A prefix is then recycled from its end.
            self._users[page] -= 1
            if not self._users[page]:
                self._idle[page] = None
                if page not in self._prefix_by_page:
                    self._idle.move_to_end(page, last=False)

    def _recycle(self) -> int:
        page, _ = self._idle.popitem(last=False)
        if page in self._prefix_by_page:
            del self._page_by_prefix[self._prefix_by_page.pop(page)]
        return page


def _prefix_digests(tokens: list[int]) -> list[bytes]:
    """For each whole page, a digest of every token up to its end."""
    running, digests = hashlib.sha256(), []
    for end in range(PAGE_SIZE, len(tokens) + 1, PAGE_SIZE):
        running.update(np.array(tokens[end - PAGE_SIZE : end]).tobytes())
        digests.append(running.digest())
    return digests
