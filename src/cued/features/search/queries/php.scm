(simple_parameter type: (_) @type name: (_) @variable)
(assignment_expression left: (variable_name) @variable right: (_) @value)
(foreach_statement [(variable_name) @variable (pair (variable_name) @variable)])
(simple_parameter name: (_) @variable)
[(property_declaration type: (_) @type (property_element (variable_name (name) @field)))
 (property_promotion_parameter type: (_) @type name: (variable_name (name) @field))]
[(function_definition name: (_) @function return_type: (_) @type)
 (method_declaration name: (_) @function return_type: (_) @type)]

(object_creation_expression [(name) (qualified_name)] @type) @made
[(function_call_expression function: (_) @callee) (member_call_expression name: (_) @callee)
 (scoped_call_expression name: (_) @callee)] @call
(parenthesized_expression (_) @value) @same
(member_access_expression name: (name) @stored)
