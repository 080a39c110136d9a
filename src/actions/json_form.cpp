#include "actions/json_form.hpp"

#include "actions/data.hpp"

namespace seriatim::actions {
namespace {

using civl::Type;
using Decoded = std::optional<Value>;

constexpr std::size_t longest_text = 200;

void print(const JsonForm& form, const Value& value, std::string& out) {
  if (out.size() > longest_text) return;
  if (value.is_null()) {
    out += '?';
  } else {
    form.print(value, out);
  }
}

template <class PrintItem>
void print_list(std::string_view brackets, std::size_t count, std::string& out,
                PrintItem print_item) {
  out += brackets[0];
  for (std::size_t i = 0; i < count; ++i) {
    if (i > 0) out += ", ";
    if (out.size() > longest_text) {
      out += "…";
      break;
    }
    print_item(i);
  }
  out += brackets[1];
}

JsonForm scalar(Value::Kind kind) {
  return {[kind](const Value& json) {
            const bool fits =
                kind == Value::Kind::integer ? json.integer().has_value() : json.kind() == kind;
            return fits ? Decoded(json) : std::nullopt;
          },
          [](const Value& value, std::string& out) { out += value.to_json(); }};
}

// A type with no definition holds any JSON. The array keeps null and text apart from our own uses.
JsonForm opaque() {
  return {[](const Value& json) { return Decoded(Value::array({json})); },
          [](const Value& value, std::string& out) { out += value.items()[0].to_json(); }};
}

JsonForm option(const JsonForm& content) {
  return {[&content](const Value& json) -> Decoded {
            if (json.is_null()) return records::make(0, {});
            const Decoded value = content.decode(json);
            return value ? Decoded(records::make(1, {*value})) : std::nullopt;
          },
          [&content](const Value& value, std::string& out) {
            if (value.is_array()) return print(content, records::fields_of(value)[0], out);
            out += "null";
          }};
}

JsonForm vector(const JsonForm& element) {
  return {[&element](const Value& json) -> Decoded {
            if (!json.is_array()) return std::nullopt;
            Value result = vectors::empty();
            for (const Value& item : json.items()) {
              const Decoded value = element.decode(item);
              if (!value) return std::nullopt;
              result = vectors::appended(result, *value);
            }
            return result;
          },
          [&element](const Value& value, std::string& out) {
            print_list("[]", vectors::length_of(value), out, [&](std::size_t i) {
              print(element, vectors::nth(value, static_cast<std::int64_t>(i)), out);
            });
          }};
}

struct Constructor {
  const civl::Function* function;
  std::vector<const JsonForm*> fields;

  // From an array of the fields, or an object of them.
  Decoded decode(const Value& json) const {
    const std::span<const Value> items = json.items();
    const std::size_t stride = json.is_array() ? 1 : 2;
    if (items.size() != stride * fields.size()) return std::nullopt;
    std::vector<Value> values;
    for (std::size_t i = 0; i < fields.size(); ++i) {
      std::size_t at = stride == 1 ? i : 1;
      while (stride == 2 && at < items.size() &&
             items[at - 1].text() != function->parameters[i]->name)
        at += 2;
      const Decoded value = at < items.size() ? fields[i]->decode(items[at]) : std::nullopt;
      if (!value) return std::nullopt;
      values.push_back(*value);
    }
    return records::make(constructor_number(*function), std::move(values));
  }
};

// The members of an object, or the [key, value] pairs of an array.
std::optional<std::vector<Value>> keys_and_values(const Value& json) {
  if (json.kind() == Value::Kind::object)
    return std::vector(json.items().begin(), json.items().end());
  if (!json.is_array()) return std::nullopt;
  std::vector<Value> flat;
  for (const Value& pair : json.items()) {
    if (!pair.is_array() || pair.items().size() != 2) return std::nullopt;
    flat.insert(flat.end(), pair.items().begin(), pair.items().end());
  }
  return flat;
}

}  // namespace

const JsonForm& JsonForms::of(const Type* type) {
  // The entry exists while it is being made, so that a recursive type can refer to it.
  const auto [entry, added] = forms_.try_emplace(type);
  if (added) entry->second = make(type);
  return entry->second;
}

JsonForm JsonForms::make(const Type* type) {
  if (type->kind == Type::Kind::boolean) return scalar(Value::Kind::boolean);
  if (type->kind == Type::Kind::integer || type->kind == Type::Kind::real)
    return scalar(Value::Kind::integer);
  if (type->kind == Type::Kind::map) return map(type);
  if (is_vector(type)) return vector(of(type->arguments[0]));
  if (type->is_builtin("Option")) return option(of(type->arguments[0]));
  if (type->is_builtin("Map")) return partial_map(type);
  return type->is_datatype() ? datatype(type) : opaque();
}

// "Name" for a constructor with no fields, otherwise {"Name": fields}; an only one needs no name.
JsonForm JsonForms::datatype(const Type* type) {
  std::vector<Constructor> all;
  for (const civl::Function* function : type->declaration->constructors) {
    Constructor& constructor = all.emplace_back(Constructor{function});
    for (const civl::Variable* field : function->parameters) {
      constructor.fields.push_back(
          &of(compiler_.types().instantiate(field->type, type->arguments)));
    }
  }
  return {[all](const Value& json) -> Decoded {
            const bool is_named = json.kind() == Value::Kind::object && json.items().size() == 2;
            const Value& name = is_named ? json.items()[0] : json;
            for (const Constructor& constructor : all) {
              if (name.text() == constructor.function->name.text)
                return constructor.decode(is_named ? json.items()[1] : Value());
            }
            return all.size() == 1 ? all[0].decode(json) : std::nullopt;
          },
          [all](const Value& value, std::string& out) {
            const Constructor& constructor = all[records::constructor_of(value)];
            out += constructor.function->name.text;
            if (constructor.fields.empty()) return;
            print_list("()", constructor.fields.size(), out, [&](std::size_t i) {
              print(*constructor.fields[i], records::fields_of(value)[i], out);
            });
          }};
}

// Of total maps, only sets can be written: as arrays of their members.
JsonForm JsonForms::map(const Type* type) {
  std::vector<const JsonForm*> indices;
  for (const Type* argument : type->arguments) indices.push_back(&of(argument));
  const JsonForm* range = indices.back();
  indices.pop_back();
  const bool is_set = indices.size() == 1 && type->arguments[1]->kind == Type::Kind::boolean;
  return {[indices, is_set, all = compiler_.keys_of(type)](const Value& json) -> Decoded {
            if (!is_set || !json.is_array()) return std::nullopt;
            Value set = maps::constant(false);
            for (const Value& item : json.items()) {
              const Decoded member = indices[0]->decode(item);
              if (!member || maps::get(set, *member) == true) return std::nullopt;
              set = maps::with(set, *member, true);
            }
            return maps::normalised(std::move(set), all);
          },
          [indices, range](const Value& value, std::string& out) {
            const Value& fallback = maps::fallback_of(value);
            std::vector<Value> keys;
            maps::add_keys(value, keys);
            const bool says_all = fallback == false || fallback.is_null();
            print_list("{}", keys.size() + !says_all, out, [&](std::size_t i) {
              if (i == keys.size()) out += "else";
              for (std::size_t part = 0; i < keys.size() && part < indices.size(); ++part) {
                if (part > 0) out += ' ';
                print(*indices[part], indices.size() == 1 ? keys[i] : keys[i].items()[part], out);
              }
              if (fallback != false)
                print(*range, i < keys.size() ? maps::get(value, keys[i]) : fallback, out += ": ");
            });
          }};
}

JsonForm JsonForms::partial_map(const Type* type) {
  JsonForm form = datatype(type);
  form.decode = [&key = of(type->arguments[0]), &range = of(type->arguments[1]),
                 all = compiler_.values_of(type->arguments[0])](const Value& json) -> Decoded {
    const std::optional<std::vector<Value>> flat = keys_and_values(json);
    if (!flat) return std::nullopt;
    Value domain = maps::constant(false);
    Value values = maps::constant({});
    for (std::size_t i = 0; i < flat->size(); i += 2) {
      const Decoded at = key.decode((*flat)[i]);
      const Decoded value = range.decode((*flat)[i + 1]);
      if (!at || !value || maps::get(domain, *at) == true) return std::nullopt;
      domain = maps::with(domain, *at, true);
      values = maps::with(values, *at, *value);
    }
    return records::make(0, {maps::normalised(domain, all), maps::normalised(values, all)});
  };
  return form;
}

}  // namespace seriatim::actions
