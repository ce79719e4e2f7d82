// Keeping this process's busy threads on different CPUs without binding them. Linux tends to wake a thread on its
// waker's CPU, and can leave both there for many milliseconds while others are idle.
#pragma once

namespace tilewave::detail {

/// For a thread of ours that is about to work or poll. It moves to a free CPU if another has claimed this one.
void claim_a_core();
/// For a thread of the program, which is never moved. One of ours that has claimed its CPU gives way.
void claim_this_core();
/// Before the thread sleeps.
void release_core();

}  // namespace tilewave::detail
