"""A measured cost of ours beside a peer's, and how the two are printed."""

from dataclasses import dataclass


@dataclass
class Figure:
    name: str
    ours: float
    peer: float
    unit: str
    target: str
    """"A ">=10" is ten times cheaper than the peer, or better; "<=2" is at most twice its cost."""
    against: str

    @property
    def ratio(self):
        return self.peer / self.ours if self.target.startswith(">=") else self.ours / self.peer

    @property
    def met(self):
        limit = float(self.target[2:])
        return self.ratio >= limit if self.target.startswith(">=") else self.ratio <= limit


def show(figures):
    """Print the figures as rows of a Markdown table."""
    print("| Measure | Ours | Beside | Its cost | Ratio | Target | Met |")
    print("|---|--:|---|--:|--:|--:|---|")
    for f in figures:
        sense = "faster" if f.target.startswith(">=") else "its cost"
        print(
            f"| {f.name} | {f.ours:,.3g} {f.unit} | {f.against} | {f.peer:,.3g} {f.unit} "
            f"| {f.ratio:,.2f}x {sense} | {f.target} | {'yes' if f.met else 'no'} |",
            flush=True,
        )
