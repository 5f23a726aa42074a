// The code in "Event loops".
//
// Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
// Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

#include <boost/delay_queue/asio.hpp>

#include <boost/asio/io_context.hpp>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

using namespace std::chrono_literals;
using namespace boost::delay_queue;
namespace asio = boost::asio;
using boost::system::error_code;

int main() {
    std::vector<std::string> sent;
    std::vector<std::string> saved;

    // tag::callbacks[]
    using Mail = Timed<std::string>;
    DelayQueue<Mail> queue({.capacity = 100});
    asio::io_context context;

    asyncPut(context.get_executor(), queue, {"hello", 5ms},
             [&](error_code, Handle, std::optional<Mail> refused) {
                 if (refused) saved.push_back(refused->value);
             });
    asyncTake(context.get_executor(), queue, [&](error_code, std::optional<Mail> mail) {
        if (mail) sent.push_back(mail->value);
    });
    context.run();
    // end::callbacks[]

    return sent == std::vector<std::string>{"hello"} && saved.empty() ? 0 : 1;
}
