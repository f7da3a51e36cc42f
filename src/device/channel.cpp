#include "device/channel.hpp"

namespace dfgm::gpu {
namespace {

std::size_t message_bytes(std::size_t entries, Precision precision) {
  return header_bytes + round_up(entries) * real_bytes(precision);
}

}  // namespace

Channel::Channel(Runtime& runtime, const qp::Plan& plan, Precision precision, bool profile)
    : shape_(shape_of(plan)),
      precision_(precision),
      host_request_(runtime.allocate_on_host(message_bytes(shape_.request(), precision))),
      host_reply_(runtime.allocate_on_host(message_bytes(shape_.reply(), precision))),
      queue_(runtime.make_queue(profile)),
      request_(add_buffer(runtime, Bytes(message_bytes(shape_.request(), precision)))) {}

void Channel::send(std::size_t request_bytes, std::size_t reply_bytes) noexcept {
  queue_->upload(*request_, 0, {request(), request_bytes});
  launch();
  queue_->download(*reply_, 0, {host_reply_->host(), reply_bytes});
  queue_->busy();
}

bool Channel::send_origin() noexcept {
  queue_->upload(*origin_, 0, {request() + header_bytes, shape_.sample() * real_bytes(precision_)});
  return queue_->finish();
}

const Buffer* Channel::add_buffer(Runtime& runtime, const Bytes& content) {
  return buffers_.emplace_back(uploaded(runtime, *queue_, content)).get();
}

GroupChannel::GroupChannel(Runtime& runtime, const KernelChoice& choice, const qp::Plan& plan,
                           bool profile, std::size_t own_arguments)
    : Channel(runtime, plan, choice.precision, profile),
      function_(runtime.build(choice.program, choice.entry())),
      grid_{.threads = choice.threads,
            .shared_bytes = choice.local_vectors ? choice.vector_bytes : 0},
      launch_iterations_(choice.launch_iterations) {
  const auto zeros = [&](std::size_t bytes) { return add_buffer(runtime, Bytes(bytes)); };
  arguments_.resize(own_arguments);
  arguments_.insert(arguments_.end(), {integer(shape_.n), integer(shape_.m), integer(shape_.free),
                                       integer(shape_.parameters), as_flag(choice.gram)});
  for (const Bytes& table : static_tables(plan, choice)) {
    arguments_.emplace_back(add_buffer(runtime, table));
  }
  origin_ = plan.parameters.given ? zeros(shape_.sample() * real_bytes(precision_)) : nullptr;
  reply_ = choice.mailbox ? host_reply_.get() : zeros(message_bytes(shape_.reply(), precision_));
  const Buffer* kept = zeros(2 * round_up(shape_.m) * real_bytes(precision_));
  arguments_.insert(arguments_.end(), {origin_, kept, request_, reply_});
  if (!choice.local_vectors) arguments_.emplace_back(zeros(choice.vector_bytes));
}

}  // namespace dfgm::gpu
