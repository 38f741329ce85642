// Writes tangents.txt: a small model, with the tangents that the npm package mikktspace gives it. See README.md.
const { generateTangents } = require('mikktspace');

const corners = [];

// Adds a grid of quads. vertex(i, j, face) gives a position, a normal and a UV.
function addGrid(columns, rows, vertex) {
    for (let i = 0; i < columns; ++i) {
        for (let j = 0; j < rows; ++j) {
            for (const [di, dj] of [[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]]) {
                const [position, normal, uv] = vertex(i + di, j + dj, [i, j]);
                const unit = normal.map((x) => x / Math.hypot(...normal));
                corners.push([...position, ...unit, ...uv].map((x) => Number(x.toFixed(7))));
            }
        }
    }
}

// A hill with uneven steps. Its UVs are sheared, and mirrored about the middle column without a seam.
addGrid(4, 3, (i, j) => {
    const x = 0.3 + i + 0.1 * i * i + 0.15 * j, y = j + 0.2 * Math.sin(2 * i);
    return [[x, y, Math.sin(x) * Math.cos(y)], [-Math.cos(x) * Math.cos(y), Math.sin(x) * Math.sin(y), 1],
            [0.3 * Math.abs(i - 2) + 0.05 * j, 0.2 * j + 0.03 * j * j + 0.04 * Math.abs(i - 2)]];
});

// A closed vase, with a seam where U wraps.
addGrid(5, 2, (i, j) => {
    const angle = 2 * Math.PI * (i % 5) / 5, radius = 1 + 0.4 * j * j;
    return [[10 + radius * Math.sin(angle), j, radius * Math.cos(angle)],
            [Math.sin(angle), -0.8 * j, Math.cos(angle)], [i / 5, j / 2 + 0.02 * i * j]];
});

// Two quads that touch at one vertex, where they agree in every attribute but share no edge.
addGrid(1, 1, (i, j) => [[20 + i, j, 0], [0, 0, 1], [i, j]]);
addGrid(1, 1, (i, j) => [[20 - i, -j, 0], [0, 0, 1], [j, -i]]);

// A folded strip with hard edges and continuous UVs.
addGrid(3, 1, (i, j, [face]) => [[30 + i, j, i % 2], [face % 2 ? 1 : -1, 0, 1], [0.3 * i + 0.1 * j, j - 0.2 * i]]);

const column = (from, to) => new Float32Array(corners.flatMap((corner) => corner.slice(from, to)));
const tangents = generateTangents(column(0, 3), column(3, 6), column(6, 8));
corners.forEach((corner, i) => {
    console.log([...corner, ...Array.from(tangents.slice(4 * i, 4 * i + 4), (x) => Number(x.toFixed(7)))].join(' '));
});
