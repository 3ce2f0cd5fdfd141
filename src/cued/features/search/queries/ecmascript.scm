(lexical_declaration "const" (variable_declarator name: (identifier) @variable value: (_) @value))

(new_expression constructor: (_) @type) @made
(call_expression function: (_) @callee) @call
(parenthesized_expression . (_) @value .) @same
[(array) (string) (template_string) (regex) (number)] @literal
