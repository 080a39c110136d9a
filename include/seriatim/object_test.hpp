#pragma once

#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "seriatim/detail/object_description.hpp"
#include "seriatim/explore_options.hpp"
#include "seriatim/models.hpp"
#include "seriatim/object_options.hpp"

namespace seriatim {

// Tests a concurrent object for linearizability. Link to seriatim::objects, and for `explore` to
// seriatim::explore too.
template <class Object>
class ObjectTest {
 public:
  // The specification is the object itself, run on one thread.
  ObjectTest() = default;
  // The specification is a model of Calls: a built-in one, your own, or `action_model(path)`.
  explicit ObjectTest(AnyModel model) { object_.model = std::move(model); }

  // Each scenario gets a new object: `Object()`, or one made from these arguments.
  template <class... Arguments>
  void construct_with(Arguments... arguments) {
    object_.create = [=] { return make(arguments...); };
  }

  // `perform` is a member function, or takes the object first. It takes an int for each range, and
  // returns nothing or what converts to a Value; an empty optional is null.
  ObjectOperation& operation(std::string name, auto perform) {
    return add(std::move(name), {}, std::move(perform), std::make_index_sequence<0>());
  }
  ObjectOperation& operation(std::string name, ArgumentRange a, auto perform) {
    return add(std::move(name), {a}, std::move(perform), std::make_index_sequence<1>());
  }
  ObjectOperation& operation(std::string name, ArgumentRange a, ArgumentRange b, auto perform) {
    return add(std::move(name), {a, b}, std::move(perform), std::make_index_sequence<2>());
  }
  ObjectOperation& operation(std::string name, ArgumentRange a, ArgumentRange b, ArgumentRange c,
                             auto perform) {
    return add(std::move(name), {a, b, c}, std::move(perform), std::make_index_sequence<3>());
  }

  // Checks every execution of every scenario within the bounds, smallest first.
  [[nodiscard]] ObjectResult explore(const ScenarioBounds& bounds = {},
                                     const ExploreOptions& options = {}) const {
    return detail::explore(object_, bounds, options);
  }

  // Checks long random scenarios on real threads.
  [[nodiscard]] ObjectResult stress(const StressOptions& options = {}) const {
    return detail::stress(object_, options);
  }

 private:
  template <class Perform, std::size_t... index>
  ObjectOperation& add(std::string name, std::vector<ArgumentRange> ranges, Perform perform,
                       std::index_sequence<index...>) {
    const auto call = [perform](void* object, const ObjectOperation::Arguments& arguments) {
      return std::invoke(perform, *static_cast<Object*>(object), int{arguments[index]}...);
    };
    using Result = decltype(call(nullptr, {}));
    static_assert(std::is_void_v<Result> || std::is_convertible_v<Result, Value>,
                  "an operation returns nothing, a number, bool, text, Value or optional of one");
    const auto as_value = [call](void* object, const ObjectOperation::Arguments& arguments) {
      if constexpr (std::is_void_v<Result>) {
        call(object, arguments);
        return Value();
      } else {
        return Value(call(object, arguments));
      }
    };
    object_.operations.push_back(
        {std::move(name), std::move(ranges), as_value, std::is_void_v<Result>});
    return object_.operations.back();
  }

  // With make_shared, a trace could not tell the block's type, and so could not name its members.
  static std::shared_ptr<void> make(const auto&... arguments) {
    return std::shared_ptr<Object>(new Object(arguments...));
  }

  static std::function<std::shared_ptr<void>()> default_creator() {
    if constexpr (std::is_default_constructible_v<Object>) {
      return [] { return make(); };
    } else {
      return nullptr;
    }
  }

  detail::ObjectDescription object_{default_creator()};
};

}  // namespace seriatim
