/*
 * Scopes for vktally's C API, in C++11 without exceptions or RTTI. SPDX-License-Identifier: MIT
 *
 * Each object ends what it began when it is destroyed. For a tag or a sample that must be before
 * vkEndCommandBuffer, and for a snapshot before vkDestroyDevice. Without the layer they do nothing,
 * and status() is VKTALLY_NOT_PRESENT.
 */
#ifndef VKTALLY_VKTALLY_HPP
#define VKTALLY_VKTALLY_HPP

#include "vktally.h"

namespace vktally
{

/* A tag, by number or by name. One that is refused counts as disabled, so it too is ended. */
class scoped_tag
{
  public:
    scoped_tag(vktally_collector collector, VkCommandBuffer commands, uint32_t tag) noexcept
        : collector_(collector), commands_(commands),
          status_(vktally_tag_begin(collector, commands, tag))
    {
    }

    /* A template only so that a literal 0 is the number, and not also a null name. */
    template <typename Char>
    scoped_tag(vktally_collector collector, VkCommandBuffer commands, const Char *name) noexcept
        : collector_(collector), commands_(commands),
          status_(vktally_tag_begin_named(collector, commands, name))
    {
    }

    scoped_tag(const scoped_tag &) = delete;
    scoped_tag &operator=(const scoped_tag &) = delete;

    ~scoped_tag()
    {
        vktally_tag_end(collector_, commands_);
    }

    vktally_status status() const noexcept
    {
        return status_;
    }

  private:
    vktally_collector collector_;
    VkCommandBuffer commands_;
    vktally_status status_;
};

/* A session's sample. One that is refused is not ended: its id may be that of an open sample. */
class scoped_sample
{
  public:
    scoped_sample(vktally_session session, VkCommandBuffer commands, uint32_t id) noexcept
        : session_(session), commands_(commands), id_(id),
          status_(vktally_sample_begin(session, commands, id))
    {
    }

    scoped_sample(const scoped_sample &) = delete;
    scoped_sample &operator=(const scoped_sample &) = delete;

    ~scoped_sample()
    {
        if (status_ == VKTALLY_OK)
            vktally_sample_end(session_, commands_, id_);
    }

    vktally_status status() const noexcept
    {
        return status_;
    }

  private:
    vktally_session session_;
    VkCommandBuffer commands_;
    uint32_t id_;
    vktally_status status_;
};

/* A finished frame, as a range of rows. The range is empty unless status() is VKTALLY_OK. */
class scoped_snapshot
{
  public:
    /* As vktally_snapshot_latest(). */
    explicit scoped_snapshot(vktally_device device) noexcept
        : snapshot_(), status_(vktally_snapshot_latest(device, &snapshot_))
    {
    }

    /* As vktally_snapshot_wait(). */
    scoped_snapshot(vktally_device device, uint64_t number, uint64_t timeout_ns) noexcept
        : snapshot_(), status_(vktally_snapshot_wait(device, number, timeout_ns, &snapshot_))
    {
    }

    scoped_snapshot(const scoped_snapshot &) = delete;
    scoped_snapshot &operator=(const scoped_snapshot &) = delete;

    ~scoped_snapshot()
    {
        vktally_snapshot_release(snapshot_);
    }

    vktally_status status() const noexcept
    {
        return status_;
    }

    /* For the C functions that read a snapshot. */
    const vktally_snapshot &get() const noexcept
    {
        return snapshot_;
    }

    const vktally_row *begin() const noexcept
    {
        return snapshot_.rows;
    }

    const vktally_row *end() const noexcept
    {
        return snapshot_.rows + snapshot_.row_count;
    }

  private:
    vktally_snapshot snapshot_;
    vktally_status status_;
};

} // namespace vktally

#endif
