// Grey pictures as PGM files.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

/// `values` are from 0 to 1.
inline void write_picture(const char *path, const std::vector<float> &values, int side) {
  std::vector<unsigned char> greys;
  for (float value : values)
    greys.push_back(static_cast<unsigned char>(255 * std::clamp(value, 0.F, 1.F)));
  FILE *file = fopen(path, "wb");
  if (!file || fprintf(file, "P5 %d %d 255\n", side, side) < 0 ||
      fwrite(greys.data(), 1, greys.size(), file) != greys.size() || fclose(file) != 0) {
    perror(path);
    exit(1);
  }
}
