// Sizing for an image gallery. One of these functions reads the wrong variable.

export function fitInside(image, maxWidth, maxHeight) {
  const width = image.naturalWidth;
  const height = image.naturalHeight;
  const scale = Math.min(maxWidth / width, maxHeight / height, 1);
  const scaledWidth = Math.round(width * scale);
  const scaledHeight = Math.round(width * scale);
  return { width: scaledWidth, height: scaledHeight };
}

export function centre(size, frame) {
  const left = (frame.width - size.width) / 2;
  const top = (frame.height - size.height) / 2;
  return { left, top };
}
