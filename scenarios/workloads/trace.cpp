#include "scenarios/traces/goal_reader.hpp"
#include "scenarios/traces/replay.hpp"
#include "scenarios/workloads/workload.hpp"

namespace hopcast {
namespace {

class Trace final : public Workload {
 public:
  Parameters parameters() override {
    return {value("file", file_, "The GOAL file, which sets the rank count").required()};
  }

  Needs load(FileCache& files) override {
    schedule_ = files.get(file_, read_goal_file);
    return {static_cast<int>(schedule_->ranks.size()), schedule_->cores, schedule_->rails, schedule_->notes};
  }

  Task run(Communicator& comm) const override { return replay(*schedule_, comm); }

 private:
  std::filesystem::path file_;
  std::shared_ptr<const Schedule> schedule_;
};

}  // namespace

std::unique_ptr<Workload> make_trace() { return std::make_unique<Trace>(); }

}  // namespace hopcast
