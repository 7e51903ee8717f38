"""A coverage study's figures as tables for people."""

from collections.abc import Sequence

from groundway.accessibility.figures import NeedCoverage, Site, Tally
from groundway.render.blocks import BarChart, Block, Heading, Table, Text

_MOST_DISTRICTS = 40


def amount(value: int, is_people: bool) -> str:
    return f"{value:,}" if is_people else f"{value / 1000:,.1f} km"


def headline(need: NeedCoverage, minutes: float, is_people: bool) -> Text:
    if need.providers == 0 and not need.tally.lost:
        return Text(f"The map has no {need.singular} at all, so nobody is within a walk of one that it knows of.")
    within, beyond, unknown, gained, lost = (amount(value or 0, is_people) for value in vars(need.tally).values())
    what = "every one of these needs" if need.providers is None else f"the nearest {need.singular}"
    whole = f"{amount(need.tally.total, is_people)} {'residents' if is_people else 'of street'}"
    text = (
        f"Of {whole}, {within} ({_share(need.tally)}) are within {minutes:g} minutes of {what}, and {beyond} are not."
    )
    text += f" For {unknown} the map can't tell." if need.tally.unknown else ""
    if need.before:
        text += f" The changes bring {gained if need.tally.gained else 'none'} within that walk"
        text += f", and put {lost if need.tally.lost else 'none'} out of it."
    return Text(text)


def needs_table(needs: Sequence[NeedCoverage], is_people: bool) -> Table:
    header = ["", "Places", *_headings(needs[0].tally)]
    return Table(
        header,
        [
            [need.plural, need.providers if need.providers is not None else "", *_cells(need.tally, is_people)]
            for need in needs
        ],
    )


def needs_chart(needs: Sequence[NeedCoverage], minutes: float) -> BarChart:
    states: dict[str, Sequence[Tally | None]] = {
        "Before": [need.before for need in needs],
        "After": [need.tally for need in needs],
    }
    series = {
        state: [round(100 * tally.within / max(tally.total, 1), 1) for tally in tallies if tally]
        for state, tallies in states.items()
        if all(tallies)
    }
    return BarChart(f"Within {minutes:g} minutes", [need.plural for need in needs], series, unit="%", maximum=100)


def detail_blocks(need: NeedCoverage, is_people: bool) -> list[Block]:
    """By district, the worst off first; and the worst-served streets."""
    blocks: list[Block] = []
    if need.districts:
        worst = sorted(need.districts, key=lambda district: -district[1].beyond)[:_MOST_DISTRICTS]
        rows = [[name, *_cells(tally, is_people)] for name, tally in worst]
        heading = "By district" if len(worst) == len(need.districts) else f"The {len(worst)} worst-served districts"
        blocks += [Heading(heading), Table(["", *_headings(need.tally)], rows)]
    if need.worst_streets:
        streets = [
            [
                f"{street.name}, {street.district}" if street.district else street.name,
                amount(street.beyond, is_people),
                "no walk" if street.minutes is None else f"{street.minutes:.1f} min",
            ]
            for street in need.worst_streets
        ]
        blocks += [Heading("Worst-served streets"), Table(["", "Beyond", "Their walk"], streets)]
    return blocks


def site_blocks(heading: str, sites: Sequence[Site], is_people: bool) -> list[Block]:
    rows = [
        [
            f"{rank}. {site.name}",
            f"{site.lat:.5f},{site.lon:.5f}",
            "no way is near" if site.gained is None else amount(site.gained, is_people),
        ]
        for rank, site in enumerate(sites, 1)
    ]
    return [Heading(heading), Table(["", "Position", "Brings within"], rows)] if rows else []


def _headings(tally: Tally) -> list[str]:
    return ["Share", *(name.capitalize() for name in tally.to_dict())]


def _cells(tally: Tally, is_people: bool) -> list[str]:
    return [_share(tally), *(amount(value, is_people) for value in tally.to_dict().values())]


def _share(tally: Tally) -> str:
    """Never 0% or 100% unless it is."""
    percent = round(100 * tally.within / max(tally.total, 1))
    return f"{min(max(percent, tally.within > 0), 99 + (tally.within == tally.total)):d}%"
