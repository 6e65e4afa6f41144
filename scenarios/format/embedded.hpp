#pragma once

namespace hopcast {

/// A data file that the build has put into the library, so that a program needs no files beside it.
struct EmbeddedFile {
  const char* name;
  const char* text;
};

}  // namespace hopcast
