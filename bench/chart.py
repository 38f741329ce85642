"""A bar chart of the converters' times, as SVG."""
from html import escape

COLOURS = ("#d9531e", "#55657a", "#8c9bb0", "#b9c4d3")
LEFT, WIDTH, ROW = 120, 440, 17


def bars(times: dict[str, dict[str, float]]) -> str:
    """Takes seconds by input and converter. Each input has a scale of its own."""
    names = list(dict.fromkeys(name for own in times.values() for name in own))
    parts, y = [], 12
    for source, own in times.items():
        parts.append(f'<text x="10" y="{y + 12}" font-weight="bold">{escape(source)}</text>')
        for name, seconds in sorted(own.items(), key=lambda item: item[1]):
            length = round(WIDTH * seconds / max(own.values()))
            colour = COLOURS[min(names.index(name), len(COLOURS) - 1)]
            parts.append(f'<rect x="{LEFT}" y="{y}" width="{length}" height="{ROW - 3}" fill="{colour}"/>'
                         f'<text x="{LEFT + length + 6}" y="{y + 12}">{escape(name)}, {seconds * 1000:,.0f} ms</text>')
            y += ROW
        y += 12
    return (f'<svg xmlns="http://www.w3.org/2000/svg" width="740" height="{y}" font-family="sans-serif" '
            'font-size="12">\n<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(parts) + "\n</svg>\n")
