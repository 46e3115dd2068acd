// A base image for another JDK than the one that aotc was built with, such as the same after an update.
#pragma once

#include "cache/image/image.h"

// The user's own base image for this JDK, or NULL. It is first made from `outdated` if need be, which takes
// some seconds. Call it before any thread has started.
Image *base_image_renew(const Image *outdated);
