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
(element_access_expression expression: (_) @value) @item
(await_expression (_) @value) @unwrapped
(foreach_statement type: (_) @type left: (identifier) @variable right: (_) @among)
[(declaration_pattern type: (_) @type name: (_) @variable) (declaration_expression type: (_) @type name: (_) @variable)]
(using_statement (variable_declaration type: (_) @type (variable_declarator name: (_) @variable "=" (_) @value)))
(conditional_access_expression condition: (_) @receiver (member_binding_expression name: (_) @member))
