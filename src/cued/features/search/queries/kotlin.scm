[(parameter . (identifier) @variable [(user_type) (nullable_type)] @type)
 (variable_declaration . (identifier) @variable [(user_type) (nullable_type)] @type)]
(property_declaration (variable_declaration . (identifier) @variable) "=" . (_) @value)
(class_parameter (identifier) @field [(user_type) (nullable_type)] @type)
(class_body (property_declaration (variable_declaration . (identifier) @field [(user_type) (nullable_type)] @type)))
(type_parameter (identifier) @generic)

(call_expression . (_) @callee) @call
(function_declaration name: (_) @function (function_value_parameters) . [(user_type) (nullable_type)] @type)
(navigation_expression ["." "?."] . (identifier) @stored .)
