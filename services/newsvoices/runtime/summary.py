"""How far a local run has come, and how it ended."""

from collections import Counter
from dataclasses import dataclass

from newsvoices.printable import printable


@dataclass(frozen=True, slots=True)
class Summary:
    """Each page is counted, skipped, failed or still waiting. `endings` is by the first three and by reason."""

    endings: Counter[tuple[str, str]]
    waiting: int
    dead_letters: int = 0
    stopped: bool = False

    def total(self, ending: str) -> int:
        return sum(pages for (kind, _), pages in self.endings.items() if kind == ending)

    @property
    def pages(self) -> int:
        return self.endings.total() + self.waiting

    def __str__(self) -> str:
        totals = ", ".join(f"{self.total(ending):,} {ending}" for ending in ("counted", "skipped", "failed"))
        lines = [f"{self.pages:,} page{'s' * (self.pages != 1)}: {totals}, {self.waiting:,} still waiting"]
        for ending in ("skipped", "failed"):
            reasons = [
                f"{pages:,} {printable(reason)}"
                for (kind, reason), pages in sorted(self.endings.items(), key=lambda item: (-item[1], item[0]))
                if kind == ending and pages
            ]
            if reasons:
                lines.append(f"  {ending}: {', '.join(reasons)}")
        if self.dead_letters:
            lines.append(f"  dead letters in the store: {self.dead_letters:,}; see `newsvoices dead-letters list`")
        return "\n".join(lines)
