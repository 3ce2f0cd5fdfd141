(parameter type: (_) @type name: (_) @variable)
(local_declaration_statement (variable_declaration type: (_) @type (variable_declarator name: (_) @variable)))
(local_declaration_statement (variable_declaration (variable_declarator name: (_) @variable "=" (_) @value)))
(field_declaration (variable_declaration type: (_) @type (variable_declarator name: (_) @field)))
(property_declaration type: (_) @type name: (_) @field)
(method_declaration returns: (_) @type name: (_) @function)
(type_parameter name: (_) @generic)

[(object_creation_expression type: (_) @type) (cast_expression type: (_) @type)] @made
(invocation_expression function: (_) @callee) @call
(parenthesized_expression (_) @value) @same
