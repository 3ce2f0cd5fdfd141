[(formal_parameter type: (_) @type name: (_) @variable) (enhanced_for_statement type: (_) @type name: (_) @variable)]
(local_variable_declaration type: (_) @type declarator: (_ name: (_) @variable value: (_)? @value))
(field_declaration type: (_) @type declarator: (_ name: (_) @field))
(method_declaration type: (_) @type name: (_) @function)
(type_parameter (type_identifier) @generic)

[(object_creation_expression type: (_) @type) (cast_expression type: (_) @type)] @made
(method_invocation name: (_) @callee) @call
(parenthesized_expression (_) @value) @same
(string_literal) @literal
(array_access array: (_) @value) @item
(enhanced_for_statement name: (_) @variable value: (_) @among)
[(resource type: (_) @type name: (_) @variable) (instanceof_expression right: (_) @type name: (_) @variable)]
(type_parameter (type_identifier) @generic (type_bound . (_) @bound .))
(field_access field: (_) @stored)
