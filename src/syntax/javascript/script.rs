//! A JSX module as a plain script that returns its exports.
//!
//! An element becomes `$element(tag, props, ...children)`, and an object with `flags` or `match` `$at(line, object)`.
//! Imports are dropped, so code that needs one throws.

use oxc_ast::ast::{
    Declaration, JSXAttributeItem, JSXAttributeValue, JSXChild, JSXElement, JSXElementName, JSXExpressionContainer,
    JSXFragment, ObjectExpression, Program, Statement,
};
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, Span};
use serde_json::json;

/// Most of a page's code, and of no use here.
const UNUSED_PROPS: [&str; 3] = ["style", "className", "key"];

pub(super) fn of_module(program: &Program, line_of: &dyn Fn(Span) -> u32) -> String {
    let mut writer =
        Writer { source: program.source_text, line_of, script: "const $exports = {};".to_owned(), done: 0 };
    for statement in &program.body {
        match statement {
            Statement::ExportDeclaration(export) => {
                writer.write(export.declaration.span(), |own| own.visit_declaration(&export.declaration));
                let name = match &export.declaration {
                    Declaration::VariableDeclaration(all) => {
                        all.declarations.first().and_then(|own| own.id.get_identifier_name())
                    }
                    other => other.id().map(|id| id.name),
                };
                writer.script.extend(name.map(|name| format!(";$exports.{name} = {name}")));
            }
            Statement::ExportDefaultDeclaration(export) => {
                writer.script.push_str("$exports.Default = ");
                writer.write(export.declaration.span(), |own| {
                    own.visit_export_default_declaration_kind(&export.declaration)
                });
            }
            _ if statement.is_module_declaration() => {}
            _ => writer.write(statement.span(), |own| own.visit_statement(statement)),
        }
        writer.script.push_str(";\n");
    }
    writer.script + "return $exports;"
}

struct Writer<'s> {
    source: &'s str,
    line_of: &'s dyn Fn(Span) -> u32,
    script: String,
    /// The source before this offset has been written or replaced.
    done: u32,
}

impl Writer<'_> {
    fn copy_to(&mut self, end: u32) {
        self.script.push_str(self.source.get(self.done as usize..end as usize).unwrap_or_default());
        self.done = end;
    }

    /// Copies `span`, with the changes that `visit` makes inside it.
    fn write(&mut self, span: Span, visit: impl FnOnce(&mut Self)) {
        self.done = span.start;
        visit(self);
        self.copy_to(span.end);
    }

    fn value(&mut self, container: &JSXExpressionContainer) {
        match container.expression.as_expression() {
            Some(inner) => self.write(inner.span(), |own| own.visit_expression(inner)),
            None => self.script.push_str("null"),
        }
    }

    fn prop(&mut self, item: &JSXAttributeItem) {
        match item {
            JSXAttributeItem::SpreadAttribute(spread) => {
                self.script.push_str("...");
                self.write(spread.argument.span(), |own| own.visit_expression(&spread.argument));
            }
            JSXAttributeItem::Attribute(prop) if UNUSED_PROPS.iter().any(|name| prop.is_identifier(name)) => return,
            JSXAttributeItem::Attribute(prop) => {
                self.script += &format!("{}:", json!(prop.name.span().source_text(self.source)));
                match &prop.value {
                    Some(JSXAttributeValue::ExpressionContainer(container)) => self.value(container),
                    Some(JSXAttributeValue::StringLiteral(text)) => {
                        self.script += &json!(text.value.as_str()).to_string()
                    }
                    _ => self.script.push_str("true"),
                }
            }
        }
        self.script.push(',');
    }

    fn element(&mut self, span: Span, tag: &str, props: &[JSXAttributeItem], children: &[JSXChild]) {
        self.copy_to(span.start);
        self.script += &format!("$element({tag}, {{");
        props.iter().for_each(|prop| self.prop(prop));
        self.script.push('}');
        for child in children {
            match child {
                JSXChild::Text(text) if text.value.trim().is_empty() => continue,
                _ => self.script.push(','),
            }
            match child {
                JSXChild::Text(text) => self.script += &json!(text.value.as_str()).to_string(),
                JSXChild::ExpressionContainer(container) => self.value(container),
                _ => self.write(child.span(), |own| own.visit_jsx_child(child)),
            }
        }
        self.script.push(')');
        self.done = span.end;
    }
}

impl<'a> Visit<'a> for Writer<'_> {
    fn visit_jsx_element(&mut self, element: &JSXElement<'a>) {
        let name = element.opening_element.name.span().source_text(self.source);
        let tag = match element.opening_element.name {
            JSXElementName::IdentifierReference(_) => format!("typeof {name} === 'undefined' ? null : {name}"),
            _ => json!(name).to_string(),
        };
        self.element(element.span, &tag, &element.opening_element.attributes, &element.children);
    }

    fn visit_jsx_fragment(&mut self, fragment: &JSXFragment<'a>) {
        self.element(fragment.span, "''", &[], &fragment.children);
    }

    fn visit_object_expression(&mut self, object: &ObjectExpression<'a>) {
        let mut keys = object.properties.iter().filter_map(|own| own.as_property()?.key.static_name());
        if !keys.any(|key| key == "flags" || key == "match") {
            return walk::walk_object_expression(self, object);
        }
        self.copy_to(object.span.start);
        self.script += &format!("$at({}, ", (self.line_of)(object.span));
        self.write(object.span, |own| walk::walk_object_expression(own, object));
        self.script.push(')');
    }
}
