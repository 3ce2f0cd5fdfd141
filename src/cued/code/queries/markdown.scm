(section . (atx_heading heading_content: (_) @name)) @heading

[(block_continuation) (fenced_code_block_delimiter) (pipe_table_delimiter_row)] @layout
((html_block) @layout (#match? @layout "^\\s*<!--([^-]|-[^-])*-->\\s*$"))
[(atx_h1_marker) (atx_h2_marker) (atx_h3_marker) (atx_h4_marker) (atx_h5_marker) (atx_h6_marker)] @layout
(fenced_code_block) @block
[(inline) (pipe_table_cell) (link_reference_definition) (html_block)] @prose
[(code_fence_content) (indented_code_block) (minus_metadata) (plus_metadata)] @listing
[(list_marker_minus) (list_marker_plus) (list_marker_star) (list_marker_dot) (list_marker_parenthesis)] @marker
(thematic_break) @marker
(block_quote_marker) @directive
