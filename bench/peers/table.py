"""Prints the comparison as Markdown: table.py PEERS.CSV ERROR [NOTE...]"""

import sys
from dataclasses import dataclass, replace
from statistics import geometric_mean

from results import Row, best, grouped, read_rows

AGREEMENT = 1e-8  # how near a peer must come to the reference to confirm it
GENERATED, PLAIN = "dfgm generated", "DAQP -O2"


@dataclass(frozen=True)
class Choice:
    """A solver's best settings on a sequence; they need not be the same."""

    mean: Row
    worst: Row


def choose(rows: list[Row], error: float) -> list[Choice]:
    return [
        Choice(
            best(group, error, lambda row: row.mean_ratio),
            best(group, error, lambda row: row.worst_ratio),
        )
        for group in grouped(rows, lambda row: row.sequence).values()
    ]


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def print_table(header: list[str], lines: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(header, *lines)]
    for cells in [header, ["-" * width for width in widths], *lines]:
        print("| " + " | ".join(map(str.ljust, cells, widths)) + " |")
    print()


def setting(row: Row) -> str:
    return f"{row.variant}; {row.knob:g}"


def remarks(choice: Choice, error: float) -> str:
    row, worst = choice.mean, choice.worst
    found = []
    if row.failed:
        found.append(f"FAILS on {row.failed}")
    if row.error > error:
        found.append("MISSES the error")
    if row.timed < row.samples:
        found.append(f"first {row.timed} samples")
    if worst.variant != row.variant and row.worst_ratio > 1.05 * worst.worst_ratio:
        found.append(f"worst from: {setting(worst)}")
    if worst.timed < worst.samples and worst.timed != row.timed:
        found.append(f"worst on the first {worst.timed}")
    return ", ".join(found)


def print_own(rows: list[Row], error: float) -> None:
    print("### dfgm, default settings\n")
    lines = []
    for name, group in grouped(rows, lambda row: row.sequence).items():
        own = group[0]
        daqp = [
            r.error for r in group if r.solver == "DAQP" and not r.failed and r.timed == r.samples
        ]
        agreement = f"{min(daqp):.0e}" if daqp else "not run"
        if daqp and min(daqp) > AGREEMENT:
            agreement += " DISAGREES"
        lines.append(
            [name, f"{own.samples} x ({own.n}, {own.m})", figure(own.mean_us), figure(own.worst_us)]
            + [str(own.worst_sample), f"{own.error:.0e}", str(own.passes)]
            + [f"{own.reference_kkt:.0e}", agreement, remarks(Choice(own, own), error)]
        )
    header = ["sequence", "samples x (n, m)", "mean us", "worst us", "at sample", "error", "passes"]
    print_table(header + ["reference: KKT", "against DAQP", "remarks"], lines)


def print_summary(choices: list[Choice], error: float) -> None:
    good = [choice for choice in choices if choice.mean.meets(error)]
    if not good:
        print("It meets the error on no sequence.\n")
        return
    mean = geometric_mean(choice.mean.mean_ratio for choice in good)
    worst = geometric_mean(choice.worst.worst_ratio for choice in good)
    losses = [f"{c.mean.sequence} (mean)" for c in good if c.mean.mean_ratio < 1]
    losses += [f"{c.worst.sequence} (worst)" for c in good if c.worst.worst_ratio < 1]
    partial = sum(choice.mean.timed < choice.mean.samples for choice in good)
    caveat = f" ({partial} on their first samples only)" if partial else ""
    print(
        f"Geometric means of the ratios, over the {len(good)} of {len(choices)} sequences where it "
        f"meets the error{caveat}: "
        f"**{figure(mean)}** for the mean, **{figure(worst)}** for the worst.\n"
        f"dfgm loses on: {', '.join(losses) or 'none'}.\n"
    )


def pair(mean: float, worst: float) -> str:
    return f"{figure(mean)} / {figure(worst)}"


def print_solver(name: str, choices: list[Choice], error: float) -> None:
    print(f"### {name}\n")
    lines = [
        [f"{c.mean.sequence} ({c.mean.n}, {c.mean.m})"]
        + [f"{c.mean.active:.1f}, {100 * c.mean.entering:.0f} %"]
        + [pair(c.mean.dfgm_mean_us, c.worst.dfgm_worst_us), pair(c.mean.mean_us, c.worst.worst_us)]
        + [pair(c.mean.mean_ratio, c.worst.worst_ratio), f"{c.mean.error:.0e}"]
        + [str(c.mean.passes), setting(c.mean), remarks(c, error)]
        for c in choices
    ]
    header = ["Sequence (n, m)", "Active rows, new", "dfgm mean / worst, µs", name, "Ratio"]
    print_table(header + ["Error", "Passes", "Setting", "Remarks"], lines)
    print_summary(choices, error)


def print_generated(rows: list[Row], error: float) -> None:
    """DAQP's sources against dfgm's generated code, in place of its library."""
    own = {row.sequence: row for row in rows if row.solver == GENERATED}
    if not own:
        return
    print("## Generated C\n")
    for name, row in list(own.items()):
        if remark := remarks(Choice(row, row), error):
            print(f"{name} is left out, for dfgm's generated code: {remark}.\n")
            del own[name]
    peer = [
        replace(row, dfgm_mean_us=ours.mean_us, dfgm_worst_us=ours.worst_us)
        for row in rows
        if row.solver == PLAIN and (ours := own.get(row.sequence))
    ]
    print_solver(PLAIN, choose(peer, error), error)


def main(path: str, error: float, notes: list[str]) -> None:
    rows = read_rows(path)
    print(
        f"# Update plus solve, at an error in x of at most {error:g}\n\n"
        "A ratio is a solver's time over that of dfgm's default on the same samples. A solver's "
        "mean and its worst are each the best of all its settings that meet the error.\n"
    )
    print("".join(f"- {note}\n" for note in notes))
    for part, members in grouped(rows, lambda row: row.part).items():
        print(f"## {part}\n")
        print_own(members, error)
        for name, group in grouped(members, lambda row: row.solver).items():
            if name not in ("dfgm", GENERATED, PLAIN):
                print_solver(name, choose(group, error), error)
    print_generated(rows, error)


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]), sys.argv[3:])
