/* The files of this folder as text, which page.mk embeds. */
#pragma once

extern const unsigned char page_template[], page_style[], page_script[];
