"""A measured cost of ours beside a peer's, and how the two are printed."""

from dataclasses import dataclass


@dataclass
class Figure:
    name: str
    ours: float
    peer: float
    unit: str
    target: str
    """">=10" is ten times cheaper than the peer, "<=2" at most twice its cost, "" for scale."""
    against: str

    @property
    def ratio(self):
        return self.peer / self.ours if self.target.startswith(">=") else self.ours / self.peer

    @property
    def met(self):
        limit = float(self.target[2:])
        return self.ratio >= limit if self.target.startswith(">=") else self.ratio <= limit


def _number(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def table(figures):
    rows = [
        "| Measure | Ours | Beside | Its cost | Ratio | Target | Met |",
        "|---|--:|---|--:|--:|--:|---|",
    ]
    for f in figures:
        sense = "faster" if f.target.startswith(">=") else "its cost"
        target = f.target.replace(">=", "≥ ").replace("<=", "≤ ")
        met = f.target and ("yes" if f.met else "**no**")
        rows.append(
            f"| {f.name} | {_number(f.ours)} {f.unit} | {f.against} | {_number(f.peer)} {f.unit} "
            f"| {_number(f.ratio)}x {sense} | {target} | {met} |"
        )
    return "\n".join(rows)


def show(figures):
    print(table(figures), flush=True)
