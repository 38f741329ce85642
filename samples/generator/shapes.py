"""Polygon modelling. Coordinates are Blender's: metres, Z up, models facing -Y."""
import math
from typing import Callable, Optional, Sequence

import bpy
from mathutils import Matrix, Vector

Point = Sequence[float]
Ring = Sequence[Point]
UvRect = tuple[float, float, float, float]  # Left, bottom, width, height.


def oval(half_x: float, half_y: float, z: float, sides: int, squareness: float = 2, y: float = 0) -> list[Vector]:
    """A horizontal superellipse, anticlockwise from above. A squareness of 2 gives an ellipse."""
    ring = []
    for side in range(sides):
        angle = math.tau * side / sides
        across, along = -math.sin(angle), math.cos(angle)
        radius = (abs(across) ** squareness + abs(along) ** squareness) ** (-1 / squareness)
        ring.append(Vector((half_x * radius * across, y + half_y * radius * along, z)))
    return ring


def lathe(profile: Sequence[tuple[float, float]], sides: int) -> list[list[Vector]]:
    """Rings around the Z axis, from (radius, z) pairs."""
    return [oval(radius, radius, z, sides) for radius, z in profile]


def ball(radius: float, sides: int = 12, rings: int = 6) -> list[list[Vector]]:
    angles = [math.pi * (ring + 0.5) / rings for ring in range(rings)]
    return lathe([(radius * math.sin(angle), -radius * math.cos(angle)) for angle in angles], sides)


def place(rings: Sequence[Ring], origin: Point, axis: Point = (0, 0, 1)) -> list[list[Vector]]:
    """Moves rings to origin and turns their Z axis onto axis by the shortest arc."""
    matrix = Matrix.Translation(origin) @ Vector((0, 0, 1)).rotation_difference(Vector(axis)).to_matrix().to_4x4()
    return [[matrix @ Vector(point) for point in ring] for ring in rings]


def _normal(points: Ring) -> Vector:
    """Newell's method, which holds for concave polygons."""
    total = Vector()
    for index, point in enumerate(points):
        total += Vector(points[index - 1]).cross(Vector(point))
    return total.normalized()


class MeshBuilder:
    """Collects faces. By default each is mapped flat, upright, with one texture repeat every `tile` metres."""

    def __init__(self, tile: float = 1) -> None:
        self.tile = tile
        self.points: list[Vector] = []
        self._faces: list[Sequence[int]] = []
        self._uvs: list[Point] = []
        self._materials: list[bpy.types.Material] = []

    def loft(self, material: bpy.types.Material, rings: Sequence[Ring], uv_rect: Optional[UvRect] = None,
             uv_of: Optional[Callable[[Vector], Point]] = None) -> range:
        """Skins rings into a closed solid and returns its vertex indices.

        Rings run anticlockwise seen from the last one. uv_rect wraps a part of the texture around the solid,
        with V following the ring number; uv_of maps each position instead.
        """
        first, sides, last = len(self.points), len(rings[0]), len(rings) - 1
        self.points += [Vector(point) for ring in rings for point in ring]
        faces = [[(ring, side), (ring, side + 1), (ring + 1, side + 1), (ring + 1, side)]
                 for ring in range(last) for side in range(sides)]
        faces += [[(0, side) for side in reversed(range(sides))], [(last, side) for side in range(sides)]]
        for corners in faces:
            face = [first + ring * sides + side % sides for ring, side in corners]
            points = [self.points[index] for index in face]
            if uv_of:
                self._uvs += [uv_of(point) for point in points]
            elif uv_rect:
                self._uvs += self._wrapped_uvs(corners, sides, last, uv_rect)
            else:
                self._uvs += self._flat_uvs(points)
            self._faces.append(face)
            self._materials.append(material)
        return range(first, len(self.points))

    def prism(self, material: bpy.types.Material, outline: Ring, offset: Point) -> None:
        """Extrudes a flat outline of either winding."""
        ring = [Vector(point) for point in outline]
        if _normal(ring).dot(Vector(offset)) < 0:
            ring.reverse()
        self.loft(material, [ring, [point + Vector(offset) for point in ring]])

    def box(self, material: bpy.types.Material, center: Point, size: Point, frame: Optional[Matrix] = None) -> None:
        """Adds a box that is axis-aligned within frame."""
        frame = frame or Matrix()
        corners = ((-1, -1), (1, -1), (1, 1), (-1, 1))
        self.loft(material, [[frame @ (Vector(center) + Vector((x, y, z)) * Vector(size) / 2) for x, y in corners]
                             for z in (-1, 1)])

    def build(self, name: str, smooth_degrees: float = 35) -> bpy.types.Mesh:
        mesh = bpy.data.meshes.new(name)
        mesh.from_pydata(self.points, [], self._faces)
        mesh.uv_layers.new().data.foreach_set("uv", [value for uv in self._uvs for value in uv])
        slots = list(dict.fromkeys(self._materials))
        for material in slots:
            mesh.materials.append(material)
        mesh.polygons.foreach_set("material_index", [slots.index(material) for material in self._materials])
        mesh.polygons.foreach_set("use_smooth", [True] * len(self._faces))
        mesh.use_auto_smooth = True
        mesh.auto_smooth_angle = math.radians(smooth_degrees)
        mesh.update()
        return mesh

    def _flat_uvs(self, points: Ring) -> list[Point]:
        normal = _normal(points)
        right = Vector((0, 0, 1)).cross(normal).normalized() if abs(normal.z) < 0.999 else Vector((1, 0, 0))
        up = normal.cross(right)
        return [(right.dot(point) / self.tile, up.dot(point) / self.tile) for point in points]

    @staticmethod
    def _wrapped_uvs(corners: Sequence[tuple[int, int]], sides: int, last: int, rect: UvRect) -> list[Point]:
        left, bottom, width, height = rect
        if len({ring for ring, _ in corners}) > 1:
            return [(left + width * side / sides, bottom + height * ring / last) for ring, side in corners]
        # A cap gets a small disc at its end of the rectangle, so that its UV area is not zero.
        radius = min(width, height) / 16
        v = bottom + (height - radius if corners[0][0] else radius)
        return [(left + width / 2 + radius * math.cos(math.tau * side / sides),
                 v + radius * math.sin(math.tau * side / sides)) for _, side in corners]
