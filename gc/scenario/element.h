// An element of a scenario file. Each accessor throws a Diagnostic, with the element's line, if the file is at fault.
#pragma once

#include <initializer_list>
#include <pugixml.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "gc/scenario/scenario.h"

namespace gc::scenario {

class Source {
 public:
  explicit Source(const std::string& text);

  [[nodiscard]] pugi::xml_node root() const { return document_.document_element(); }
  [[nodiscard]] unsigned lineAt(ptrdiff_t offset) const;
  // How this scenario spells an element's or attribute's name: style="min" uses short forms.
  [[nodiscard]] std::string spelling(std::string_view name) const;

 private:
  pugi::xml_document document_;
  std::vector<ptrdiff_t> lineEnds_;
  bool usesShortNames_ = false;
};

class Element {
 public:
  Element(const Source& source, pugi::xml_node node) : source_(&source), node_(node) {}

  [[nodiscard]] unsigned line() const { return source_->lineAt(node_.offset_debug()); }
  [[nodiscard]] std::string_view name() const { return node_.name(); }
  [[nodiscard]] bool is(std::string_view name) const { return source_->spelling(name) == node_.name(); }
  [[nodiscard]] std::vector<Element> children() const;
  [[noreturn]] void fail(const std::string& text) const;

  // The attributes that are none of these.
  [[nodiscard]] std::vector<std::string> attributesOtherThan(std::initializer_list<std::string_view> known) const;
  void allowOnly(std::initializer_list<std::string_view> known) const;

  [[nodiscard]] bool has(std::string_view attribute) const { return !find(attribute).empty(); }
  [[nodiscard]] std::string text(std::string_view attribute, std::string_view otherwise) const;
  [[nodiscard]] std::string required(std::string_view attribute) const;
  [[nodiscard]] uint32_t number(std::string_view attribute, uint32_t otherwise) const;
  [[nodiscard]] std::vector<uint32_t> numbers(std::string_view attribute, uint32_t otherwise) const;
  [[nodiscard]] uint64_t size(std::string_view attribute, uint64_t unit) const;
  [[nodiscard]] double decimal(std::string_view attribute, double otherwise) const;
  [[nodiscard]] bool flag(std::string_view attribute) const;
  // The index of the value among the choices, ignoring case; 0 if the attribute is absent.
  [[nodiscard]] size_t choice(std::string_view attribute, std::initializer_list<std::string_view> choices) const;

 private:
  [[nodiscard]] pugi::xml_attribute find(std::string_view attribute) const;
  [[noreturn]] void failValue(std::string_view attribute, std::string_view expected) const;

  const Source* source_;
  pugi::xml_node node_;
};

}  // namespace gc::scenario
