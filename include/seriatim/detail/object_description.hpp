#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>

#include "seriatim/explore_options.hpp"
#include "seriatim/models.hpp"
#include "seriatim/object_options.hpp"

// An object under test, with its type taken away.
namespace seriatim::detail {

struct ObjectDescription {
  std::function<std::shared_ptr<void>()> create;
  std::deque<ObjectOperation> operations = {};
  std::optional<AnyModel> model = std::nullopt;  // Absent if the object is its own specification.
};

ObjectResult explore(const ObjectDescription& object, const ScenarioBounds& bounds,
                     const ExploreOptions& options);
ObjectResult stress(const ObjectDescription& object, const StressOptions& options);

}  // namespace seriatim::detail
