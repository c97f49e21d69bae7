/* The result of `firstcall doctor`: the verdict, then each check. */
#pragma once

#include "doctor/checkup.h"
#include "render/document.h"

void view_doctor(Document *document, const Checkup *checkup);
