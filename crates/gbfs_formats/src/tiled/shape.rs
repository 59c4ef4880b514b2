//! The areas that objects cover.

use glam::{DAffine2, DVec2, dvec2};

use super::model::Object;

/// An object's outline, placed in some space.
pub(super) struct Shape<'a> {
    object: &'a Object,
    size: DVec2,
    /// From the object's own pixels, with the corner of its box at zero.
    placement: DAffine2,
}

impl<'a> Shape<'a> {
    /// Places an object on the screen. `projection` leads there from the pixels that objects are measured in.
    pub fn on_screen(object: &'a Object, projection: DAffine2) -> Self {
        let flat = DAffine2::from_mat2(projection.matrix2);
        Self { object, size: object.size(), placement: pivot(object, projection) * flat }
    }

    /// The picture of a tile object. `placement` takes it to the screen, with its middle at zero.
    pub fn of_picture(object: &'a Object, size: DVec2, placement: DAffine2) -> Self {
        Self { object, size, placement: placement * DAffine2::from_translation(-size / 2.0) }
    }

    /// Where it is, if it is a point.
    pub fn point(&self) -> Option<DVec2> {
        let is_point = self.object.polygon.is_none() && self.object.polyline.is_none() && self.size == DVec2::ZERO;
        is_point.then_some(self.placement.translation)
    }

    /// The corners of its outline, with the first again at the end. A round one gets those of a polygon inside it.
    pub fn outline(&self) -> Vec<DVec2> {
        let (half, turn) =
            (self.size / 2.0, |index: u32| DVec2::from_angle(f64::from(index) * std::f64::consts::TAU / 16.0));
        let corners: Vec<_> = match &self.object.polygon {
            Some(points) => points.iter().map(|&point| point.into()).collect(),
            None if self.object.polyline.is_some() || self.size == DVec2::ZERO => Vec::new(),
            None if self.object.ellipse => (0..16).map(|index| half + half * turn(index)).collect(),
            None if self.object.capsule => {
                let radius = half.min_element();
                (0..16).map(|index| half + (half - radius) * turn(index).signum() + radius * turn(index)).collect()
            }
            None => [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y].map(|corner| corner * self.size).into(),
        };
        corners.iter().chain(corners.first()).map(|&corner| self.placement.transform_point2(corner)).collect()
    }

    /// About how many times the work for a rectangle it takes to test a point.
    pub fn weight(&self) -> u64 {
        1 + self.object.polygon.as_ref().map_or(0, Vec::len) as u64 / 8
    }

    /// The corners of a polyline. Any other shape has none.
    pub fn line(&self) -> Vec<DVec2> {
        self.object.polyline.iter().flatten().map(|&point| self.placement.transform_point2(point.into())).collect()
    }

    pub fn moved(self, by: DAffine2) -> Self {
        Self { placement: by * self.placement, ..self }
    }

    /// The lowest and highest corner of a box around it.
    pub fn bounds(&self) -> [DVec2; 2] {
        let corners: Vec<_> = match &self.object.polygon {
            Some(points) => points.iter().map(|&point| point.into()).collect(),
            None => [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|corner| corner * self.size).into(),
        };
        let placed = corners.into_iter().map(|corner| self.placement.transform_point2(corner));
        placed.fold([DVec2::INFINITY, DVec2::NEG_INFINITY], |[min, max], corner| [min.min(corner), max.max(corner)])
    }

    /// A test of whether it covers a point. Points and lines cover nothing.
    pub fn covers(&self) -> impl Fn(DVec2) -> bool {
        let (to_own, half) = (self.placement.inverse(), self.size / 2.0);
        move |point| {
            // Rounded, so that a centre that lies on an edge is not decided by the last bit.
            let point = (to_own.transform_point2(point) * 4096.0).round() / 4096.0;
            match &self.object.polygon {
                Some(corners) => {
                    let edges = corners.iter().zip(corners.iter().cycle().skip(1));
                    edges.filter(|(from, to)| crosses_to_the_right(point, (**from).into(), (**to).into())).count() % 2
                        == 1
                }
                None if self.object.ellipse => ((point - half) / half).length_squared() <= 1.0,
                None if self.object.capsule => {
                    let radius = half.min_element();
                    ((point - half).abs() - (half - radius)).max(DVec2::ZERO).length() <= radius
                }
                None => point.cmpge(DVec2::ZERO).all() && point.cmplt(2.0 * half).all(),
            }
        }
    }
}

/// Leads to the screen from upright pixels around the point that an object stands on and turns about.
pub(super) fn pivot(object: &Object, projection: DAffine2) -> DAffine2 {
    let turn = object.rotation.unwrap_or(0.0).to_radians();
    DAffine2::from_angle_translation(turn, projection.transform_point2(dvec2(object.x, object.y)))
}

fn crosses_to_the_right(point: DVec2, from: DVec2, to: DVec2) -> bool {
    (from.y > point.y) != (to.y > point.y) && point.x < from.x + (point.y - from.y) / (to.y - from.y) * (to.x - from.x)
}
