#include <nlohmann/json.hpp>

#include "report/report.hpp"

namespace seriatim::report {
namespace {

using Json = nlohmann::ordered_json;

struct Convert {
  Json operator()(const auto& scalar) const { return scalar; }
  Json operator()(const Field::List& items) const {
    Json array = Json::array();
    for (const Field& item : items) array.push_back(std::visit(*this, item.value));
    return array;
  }
  // Appending skips the library's linear search for an equal name: an object may be large.
  Json operator()(const Fields& members) const {
    Json::object_t object;
    object.reserve(members.size());
    for (const auto& [name, member] : members) {
      object.Container::emplace_back(name, std::visit(*this, member.value));
    }
    return object;
  }
};

void add_location(Fields& fields, const Location& where) {
  if (!where.file.empty()) fields.emplace_back("file", where.file);
  if (where.line > 0) fields.emplace_back("line", where.line);
  if (where.column > 0) fields.emplace_back("column", where.column);
}

Fields fields_of(const Finding& finding) {
  Fields fields = {{"kind", finding.kind}, {"message", finding.message}};
  add_location(fields, finding.where);
  fields.emplace_back("verdict", name_of(finding.verdict));
  Field::List related;
  for (const Label& label : finding.related) {
    Fields members = {{"message", label.text}};
    add_location(members, label.where);
    related.emplace_back(std::move(members));
  }
  if (!related.empty()) fields.emplace_back("related", std::move(related));
  if (!finding.evidence.empty()) fields.emplace_back("evidence", finding.evidence);
  if (!finding.notes.empty()) {
    fields.emplace_back("notes", Field::List(finding.notes.begin(), finding.notes.end()));
  }
  fields.insert(fields.end(), finding.fields.begin(), finding.fields.end());
  return fields;
}

}  // namespace

std::string to_json(const Field& field) {
  return std::visit(Convert{}, field.value).dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string to_json(const Report& report) {
  Fields fields = {
      {"input", report.input}, {"verdict", name_of(report.verdict)}, {"seconds", report.seconds}};
  if (!report.summary.empty()) fields.emplace_back("summary", report.summary);
  fields.insert(fields.end(), report.fields.begin(), report.fields.end());
  Field::List findings;
  for (const Finding& finding : report.findings) findings.emplace_back(fields_of(finding));
  fields.emplace_back("findings", std::move(findings));
  return to_json(Field(std::move(fields))) + '\n';
}

}  // namespace seriatim::report
