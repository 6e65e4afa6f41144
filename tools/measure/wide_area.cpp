// The collectives of MagPIe (Kielmann et al., 1999): the library's own within each site, and one crossing.

#include <algorithm>
#include <memory>

#include "tools/measure/collectives.hpp"

namespace hopcast::measure {
namespace {

/// Each site's first rank is its coordinator.
class WideArea {
 public:
  WideArea(const Team& team, const Team& site)
      : team_(team), site_(site), sites_(team.size() / site.size()), own_(team.rank / site.size()) {}

  void bcast(const Buffers& buffers) {
    spread([&](int /*site*/) { return buffers.out; }, buffers.count);
    MPI_Bcast(buffers.out, buffers.count, MPI_FLOAT, 0, site_.comm);
  }

  void reduce(const Buffers& buffers, bool to_all) {
    const int count = buffers.count;
    partials_.resize(static_cast<std::size_t>(count) * sites_);
    float* own = block(partials_.data(), own_, count);
    MPI_Reduce(buffers.in, own, count, MPI_FLOAT, MPI_SUM, 0, site_.comm);
    if (collect(partials_.data(), count, to_all)) {
      std::copy_n(partials_.data(), count, buffers.out);
      for (int site = 1; site < sites_; ++site) {
        MPI_Reduce_local(block(partials_.data(), site, count), buffers.out, count, MPI_FLOAT, MPI_SUM);
      }
    }
    if (to_all) {
      MPI_Bcast(buffers.out, count, MPI_FLOAT, 0, site_.comm);
    }
  }

  void gather(const Buffers& buffers, bool to_all) {
    const int share = buffers.count * site_.size();
    MPI_Gather(buffers.in, buffers.count, MPI_FLOAT, block(buffers.out, own_, share), buffers.count,
               MPI_FLOAT, 0, site_.comm);
    collect(buffers.out, share, to_all);
    if (to_all) {
      MPI_Bcast(buffers.out, share * sites_, MPI_FLOAT, 0, site_.comm);
    }
  }

  void scatter(const Buffers& buffers) {
    const int share = buffers.count * site_.size();
    spread([&](int site) { return block(buffers.in, site, share); }, share);
    MPI_Scatter(block(buffers.in, own_, share), buffers.count, MPI_FLOAT, buffers.out, buffers.count,
                MPI_FLOAT, 0, site_.comm);
  }

 private:
  int coordinator(int site) const { return site * site_.size(); }

  /// The root sends each other coordinator the data of its site.
  void spread(const std::function<float*(int)>& data_of, int count) const {
    Batch batch(team_);
    for (int site = 1; site < sites_ && team_.rank == 0; ++site) {
      batch.send(data_of(site), count, coordinator(site));
    }
    if (own_ > 0 && site_.rank == 0) {
      batch.receive(data_of(own_), count, 0);
    }
    batch.wait();
  }

  /// Each coordinator sends its block to the root, or to all. Returns whether this rank now has all blocks.
  bool collect(float* blocks, int count, bool to_all) const {
    const bool collects = site_.rank == 0 && (to_all || own_ == 0);
    Batch batch(team_);
    for (int places = 1; places < sites_ && site_.rank == 0; ++places) {
      if (const int site = (own_ + places) % sites_; to_all || site == 0) {
        batch.send(block(blocks, own_, count), count, coordinator(site));
      }
    }
    for (int places = 1; places < sites_ && collects; ++places) {
      const int site = (own_ + sites_ - places) % sites_;
      batch.receive(block(blocks, site, count), count, coordinator(site));
    }
    batch.wait();
    return collects;
  }

  const Team& team_;
  const Team& site_;
  int sites_;
  int own_;
  std::vector<float> partials_;
};

}  // namespace

std::vector<Collective> wide_area_collectives(const Team& team, const Team& site) {
  using Data = Collective::Data;
  const auto all = std::make_shared<WideArea>(team, site);
  return {
      {"bcast", "wide-area", Data::vector, [all](const Buffers& b) { all->bcast(b); }},
      {"reduce", "wide-area", Data::vector, [all](const Buffers& b) { all->reduce(b, false); }},
      {"allreduce", "wide-area", Data::vector, [all](const Buffers& b) { all->reduce(b, true); }},
      {"gather", "wide-area", Data::blocks, [all](const Buffers& b) { all->gather(b, false); }},
      {"scatter", "wide-area", Data::blocks, [all](const Buffers& b) { all->scatter(b); }},
      {"allgather", "wide-area", Data::blocks, [all](const Buffers& b) { all->gather(b, true); }},
  };
}

}  // namespace hopcast::measure
