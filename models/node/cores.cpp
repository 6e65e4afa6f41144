#include "models/node/cores.hpp"

#include <span>

namespace hopcast {

Cores::Cores(Simulator& simulator, const Machine& machine, MemorySystem& memory, int job_ranks,
             Observers* observers)
    : simulator_(simulator),
      memory_(memory),
      observers_(observers != nullptr && observers->any() ? observers : nullptr),
      noise_(machine.noise),
      per_rank_(machine.cores_per_rank),
      is_recorded_(observers_ != nullptr),
      is_quiet_(!noise_.jitter && !noise_.stragglers),
      free_at_(machine.ranks() * per_rank_),
      waiting_(free_at_.size()),
      paces_(machine.ranks()) {
  detours_.reserve(noise_.jitter ? free_at_.size() : 0);
  for (std::size_t core = 0; noise_.jitter && core < free_at_.size(); ++core) {
    detours_.emplace_back(*noise_.jitter, RandomStream(machine.seed, "jitter", core));
  }
  if (noise_.stragglers) {
    straggles_.resize(machine.ranks());
    const std::vector<int> order = RandomStream(machine.seed, "stragglers").permutation(job_ranks);
    for (const int rank : std::span(order).first(std::min(noise_.stragglers->count, job_ranks))) {
      straggles_[rank] = true;
    }
  }
}

void Cores::measure() {
  is_recorded_ = true;
  busy_.resize(free_at_.size() / per_rank_);
}

void Cores::accept(CoreId core, const Work& work, Action done) {
  Time duration = work.duration;
  Bytes traffic = work.touched + work.passing > Bytes() && memory_.is_limited(core.rank)
                      ? memory_.load(core.rank, work.touched, work.passing, duration)
                      : Bytes();
  if (const Pace* pace = paces_.find(core.rank); pace != nullptr && pace->factor != 1) {
    duration = duration.scaled(pace->factor);
    traffic = traffic.scaled(pace->factor);
  }
  if (!is_recorded_ && traffic == Bytes() && free_at_[index_of(core)] != streaming) {
    occupy(core, duration, done);
    return;
  }
  Pool& pool = simulator_.pool();
  CriticalPathTracker::Chain* chain =
      observers_ != nullptr && observers_->trail ? &pool.make(observers_->trail->chain()) : nullptr;
  submit(pool.make(Job{core, duration, traffic, done, work.cause, simulator_.now(), chain}));
}

/// A job that waits for its core goes on from the job before it.
void Cores::notify_observers(Job& job) {
  if (observers_->log) {
    observers_->log->add(Timeline::Work{job.core.rank, job.core.index, job.cause, job.start, job.end});
  }
  if (job.chain != nullptr) {
    CriticalPathTracker::Chain& chain = chains_[index_of(job.core)];
    chain = job.start > job.asked ? chain : *job.chain;
    chain.add(job.cause, job.end - job.start);
    if (job.cause == Cause::computation) {
      chain.by_waiting.reset();
    }
    job.done = observers_->trail->along(chain, job.done);
    simulator_.pool().recycle(*job.chain);
  }
}

Time Cores::end_with_noise(CoreId core, Time start, Time duration) {
  const bool slow = noise_.stragglers && straggles_[core.rank];
  const Time work = slow ? duration.scaled(noise_.stragglers->slowdown) : duration;
  return noise_.jitter && work > Time() ? detours_[index_of(core)].finish(*noise_.jitter, start, work)
                                        : start + work;
}

void Cores::submit(Job& job) {
  const std::size_t core = index_of(job.core);
  if (free_at_[core] == streaming) {
    waiting_[core].push(job);
    return;
  }
  job.start = std::max(free_at_[core], simulator_.now());
  job.end = end_with_noise(job.core, job.start, job.duration);
  if (job.traffic == Bytes()) {
    finish(job);
  } else {
    free_at_[core] = streaming;
    simulator_.at(job.start, Action::of<&Cores::begin_stream>(this, job));
  }
}

void Cores::begin_stream(Job& job) {
  memory_.stream(job.core.rank, job.traffic, Action::of<&Cores::end_stream>(this, job));
}

void Cores::end_stream(Job& job) {
  const std::size_t core = index_of(job.core);
  job.end = std::max(job.end, simulator_.now());
  finish(job);
  Fifo<Job>* queue = waiting_.find(core);
  while (queue != nullptr && !queue->empty() && free_at_[core] != streaming) {
    submit(queue->pop());
  }
}

void Cores::finish(Job& job) {
  free_at_[index_of(job.core)] = job.end;
  if (observers_ != nullptr) {
    notify_observers(job);
  }
  simulator_.at(job.end, job.done);
  if (!busy_.empty()) {
    busy_[job.core.rank] += job.end - job.start;
  }
  simulator_.pool().recycle(job);
}

}  // namespace hopcast
