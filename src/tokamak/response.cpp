// An equilibrium, linearised.
#include "tokamak/conductors.hpp"
#include "tokamak/equilibrium.hpp"
#include "tokamak/plasma.hpp"

namespace dfgm::tokamak {
namespace {

/// Changes of flux, as maps of (di, dI). To first order, axis and X-point need not move with it.
struct FluxMaps {
  MatrixXd cells;
  RowVectorXd axis, x_point;
};

/// The equations of plasma.hpp, differentiated and all in amperes. A row for each cell, then for
/// Ip, βp and li; the columns of `of_currents` are (di, dI), and those of `of_t` are dt.
struct Derivatives {
  MatrixXd of_currents, of_t;
};

Derivatives differentiate(const Grid& grid, const Shape& shape, const Plasma& plasma,
                          const FluxMaps& flux) {
  const Index n = plasma.i.size();
  const double Ip = plasma.i.sum();
  const double depth = plasma.flux_depth();
  const double per_flux = 2 / (mu0 * shape.major_radius * Ip);
  const double probe = 1e-5 * plasma.t3;
  const ProfileTerms terms = profile_terms(plasma, plasma.t3, grid, shape);
  const ProfileTerms wider = profile_terms(plasma, plasma.t3 + probe, grid, shape);
  const Profile profile(plasma.t3, shape.profile_exponent);
  VectorXd di_ds(n);
  for (Index j = 0; j < n; ++j) {
    const double f = profile.value(plasma.s(j));
    di_ds(j) = f > 0 ? plasma.i(j) / f * profile.slope(plasma.s(j)) : 0;
  }
  const RowVectorXd d_depth = flux.axis - flux.x_point;
  const MatrixXd ds =
      (times(VectorXd::Ones(n), flux.axis) - times(plasma.s, d_depth) - flux.cells) / depth;

  Derivatives d{zeros(n + 3, ds.cols()), zeros(n + 3, 3)};
  d.of_currents.topRows(n) = di_ds.asDiagonal() * ds;
  d.of_currents.diagonal().head(n).array() -= 1;
  d.of_t.col(0).head(n) = terms.first;
  d.of_t.col(1).head(n) = terms.second;
  d.of_t.col(2).head(n) = (plasma.t1 * wider.first + plasma.t2 * wider.second - plasma.i) / probe;

  d.of_currents.row(n).head(n).setOnes();

  d.of_currents.row(n + 1) = plasma.t1 * (terms.pressure / (Ip * depth) * d_depth -
                                          2 * per_flux * depth * inner(terms.first, ds));
  d.of_t(n + 1, 0) = terms.pressure / Ip;
  d.of_t(n + 1, 2) = plasma.t1 * (wider.pressure - terms.pressure) / (probe * Ip);

  d.of_currents.row(n + 2) = per_flux * (inner(plasma.i, flux.cells) - Ip * flux.x_point);
  d.of_currents.row(n + 2).head(n).array() += per_flux * depth * (1 - plasma.s.transpose().array());
  return d;
}

/// (di, dI) from the columns of a `Response`. With w = βp·Ip, d(βp·Ip²)/Ip = βp·dIp + dw.
MatrixXd current_changes(const Derivatives& d, const Moment& moment) {
  const Index n = d.of_t.rows() - 3;
  const Index conductors = d.of_currents.cols() - n;
  MatrixXd causes = beside(-d.of_currents.rightCols(conductors), zeros(n + 3, 3));
  causes.bottomRightCorner(3, 3).setIdentity();
  causes(n + 1, conductors) = moment.beta_p;
  causes(n + 2, conductors) = moment.li;
  return above(solve(beside(d.of_currents.leftCols(n), d.of_t), causes).topRows(n),
               MatrixXd::Identity(conductors, conductors + 3));
}

}  // namespace

Response linearise(const Magnetics& magnetics, const Shape& shape, const Moment& moment,
                   const Plasma& plasma, const std::vector<Gap>& gaps) {
  const Grid& grid = magnetics.grid();
  const auto flux_at = [&](Point point) {
    return magnetics.flux_map(grid.stencil(point), plasma.cells);
  };
  const FluxMaps flux{magnetics.flux_map(plasma.cells, plasma.cells), flux_at(plasma.axis),
                      flux_at(plasma.x_point)};
  const MatrixXd changes = current_changes(differentiate(grid, shape, plasma, flux), moment);

  const double Ip = plasma.i.sum();
  const MatrixXd& M_cc = magnetics.M_cc();
  const MatrixXd linked = above(beside(flux.cells.rightCols(M_cc.cols()).transpose(), M_cc),
                                inner(plasma.i / Ip, flux.cells));
  const VectorXd lever = (plasma.Z.array() - plasma.centroid_height()) / Ip;
  MatrixXd widening(eigen_index(gaps.size()), changes.rows());
  Index row = 0;
  for (const Gap& gap : gaps) {
    widening.row(row++) = (flux_at(gap.boundary) - flux.x_point) /
                          dot(gap.normal, grid.gradient(plasma.flux, gap.boundary));
  }
  return {.flux = times(linked, changes),
          .height = inner(lever, changes.topRows(lever.size())),
          .gaps = times(widening, changes)};
}

}  // namespace dfgm::tokamak
