#include "device/channel.hpp"

namespace dfgm::gpu {
namespace {

std::size_t message_bytes(std::size_t entries, Precision precision) {
  return header_bytes + round_up(entries) * real_bytes(precision);
}

class CopyChannel final : public Channel {
 public:
  CopyChannel(Runtime& runtime, const KernelChoice& choice, const qp::Plan& plan, bool profile)
      : Channel(runtime, choice, plan, 0, profile) {}

  void send(std::size_t request_bytes, std::size_t reply_bytes) noexcept override {
    queue_->upload(*request_, 0, {request(), request_bytes});
    launch();
    queue_->download(*reply_, 0, {host_reply_->host(), reply_bytes});
    queue_->busy();
  }

  bool receive() noexcept override { return queue_->finish(); }

  bool send_origin() noexcept override {
    queue_->upload(*origin_, 0, {request() + header_bytes, sample_bytes_});
    return queue_->finish();
  }
};

}  // namespace

Channel::Channel(Runtime& runtime, const KernelChoice& choice, const qp::Plan& plan,
                 std::size_t own_arguments, bool profile)
    : function_(runtime.build(choice.program, choice.entry())),
      grid_{.threads = choice.threads,
            .shared_bytes = choice.local_vectors ? choice.vector_bytes : 0},
      sample_bytes_(shape_of(plan).sample() * real_bytes(choice.precision)),
      arguments_(own_arguments),
      queue_(runtime.make_queue(profile)) {
  const Shape shape = shape_of(plan);
  const std::size_t request_bytes = message_bytes(shape.request(), choice.precision);
  const std::size_t reply_bytes = message_bytes(shape.reply(), choice.precision);
  host_request_ = runtime.allocate_on_host(request_bytes);
  host_reply_ = runtime.allocate_on_host(reply_bytes);

  const auto add = [&](const Buffer* buffer) {
    arguments_.emplace_back(buffer);
    return buffer;
  };
  for (const std::size_t size : {shape.n, shape.m, shape.free, shape.parameters}) {
    arguments_.push_back(integer(size));
  }
  arguments_.emplace_back(static_cast<std::int32_t>(choice.gram));
  for (const Bytes& table : static_tables(plan, choice)) add(add_buffer(runtime, table));
  origin_ = add(add_buffer(runtime, Bytes(sample_bytes_)));
  add(add_buffer(runtime, Bytes(2 * round_up(shape.m) * real_bytes(choice.precision))));
  request_ = add(add_buffer(runtime, Bytes(request_bytes)));
  reply_ = add(choice.mailbox ? host_reply_.get() : add_buffer(runtime, Bytes(reply_bytes)));
  if (!choice.local_vectors) add(add_buffer(runtime, Bytes(choice.vector_bytes)));
}

const Buffer* Channel::add_buffer(Runtime& runtime, const Bytes& content) {
  return buffers_.emplace_back(uploaded(runtime, *queue_, content)).get();
}

std::unique_ptr<Channel> make_copy_channel(Runtime& runtime, const KernelChoice& choice,
                                           const qp::Plan& plan, bool profile) {
  return std::make_unique<CopyChannel>(runtime, choice, plan, profile);
}

}  // namespace dfgm::gpu
