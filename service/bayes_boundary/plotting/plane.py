"""The scene of a model of two dimensions."""

from ..engine import planar
from . import components
from .scene import Contours, Looks, Scene
from .shading import shade_plane
from .subject import Subject

TOLERANCE = 1e-4  # This is the default of the boundary route, so the lines are the ones that it returns.


def plane_scene(subject: Subject, looks: Looks) -> Scene:
    """Return the geometry of each layer."""
    rule = subject.bayes_rule
    window = subject.window
    layers = subject.layers
    scene = Scene(window, subject.visible_classes)
    lines = planar.boundary(rule, window, TOLERANCE) if layers & {"regions", "boundary"} else []
    if "posterior" in layers:
        scene.posterior = shade_plane(rule, window, looks)
    if "regions" in layers:
        regions = planar.regions(rule, window, lines)
        scene.regions = [[ring for rings in polygons for ring in rings] for polygons in regions]
    if "contours" in layers:
        scene.contours = Contours(subject.class_index, {})
        for level in subject.levels:
            found = planar.contour(rule.mixture, window, TOLERANCE, subject.class_index, level)
            scene.contours.lines[level] = [line.points for line in found]
    if "boundary" in layers:
        scene.boundary = [line.points for line in lines]
    if "ellipses" in layers:
        scene.ellipses = components.ellipses(subject.population, window, subject.ellipse_radius)
    if "samples" in layers:
        scene.samples = subject.samples.within(window)
    if "means" in layers:
        scene.means = components.means(subject.population).within(window)
    return scene
