// The snippets of the chapter on keyed queues.
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include <boost/delay_queue/keyed.hpp>

#include <string>
#include <vector>

using namespace boost::delay_queue;
using namespace std::chrono_literals;

namespace {

bool savesOnlyTheLastDraft() {
    std::vector<std::string> saved;
    auto const save = [&](std::string const& file, std::string const& text) {
        saved.push_back(file + ": " + text);
    };

    // tag::debounce[]
    using Drafts = KeyedDelayQueue<std::string, std::string>; // a file's name, and its text
    Drafts drafts;

    for (char const* text : {"D", "De", "Dear"}) {
        if (drafts.offer("letter.txt", text, 20ms, Keep::newest) == Drafts::Offered::refused)
            save("letter.txt", text); // the queue is full or closed
    }

    drafts.close();
    while (auto draft = drafts.takeLease()) { // once, 20 ms after the last edit
        try {
            save(draft.key(), draft.value());
        } catch (std::exception const&) {
            draft.retry(1s);
        }
    }
    // end::debounce[]
    return saved == std::vector<std::string>{"letter.txt: Dear"};
}

bool setsAnOfferAside() {
    // tag::aside[]
    KeyedDelayQueue<int, std::string> queue;
    (void)queue.offer(7, "old", 0s);
    auto first = queue.pollLease();

    (void)queue.offer(7, "new", 0s); // merged, and set aside
    auto second = queue.pollLease(); // empty: 7 has a worker
    // end::aside[]
    if (second || first.value() != "old") return false;
    // tag::aside[]

    first.reset();
    second = queue.pollLease(); // 7, with "new"
    // end::aside[]
    return second && second.value() == "new";
}

// tag::locked[]
// Replaces a timer. No consumer or observer finds both there, or neither.
Handle replace(DelayQueue<Timed<int>>& timers, Handle old, int value) {
    auto locked = timers.lock();
    if (locked.find(old) == nullptr) return {};
    Handle const handle = locked.offer({value, 1h});
    if (handle) locked.cancel(old);
    return handle;
}
// end::locked[]

bool replacesATimer() {
    DelayQueue<Timed<int>> timers;
    Handle const old = timers.put({1, 1h});
    return replace(timers, old, 2) && !replace(timers, old, 3) && timers.size() == 1 &&
           timers.peek()->value == 2;
}

} // namespace

int main() { return savesOnlyTheLastDraft() && setsAnOfferAside() && replacesATimer() ? 0 : 1; }
