// Drawing on a canvas: places are [x, y] in the site's metres, sizes are in pixels.
const style = getComputedStyle(document.documentElement);
export const colours = Object.fromEntries(
  ["night", "line", "text", "muted", "accent", "device", "good", "bad"].map((name) => [name, style.getPropertyValue(`--${name}`).trim()]),
);

export class Pen {
  #stamps = new Map();
  #stamp = null; // the last one used

  constructor(canvas) {
    this.context = canvas.getContext("2d");
  }

  /** Clear the canvas for a view whose top left corner is at (left, top). */
  begin(left, top, scale, size) {
    Object.assign(this, { left, top, scale, right: left + size.x / scale, bottom: top - size.y / scale });
    const { context } = this;
    const ratio = (this.ratio = devicePixelRatio);
    const [width, height] = [size.x, size.y].map((side) => Math.round(side * ratio));
    if (context.canvas.width !== width || context.canvas.height !== height) {
      Object.assign(context.canvas, { width, height });
      this.#stamps.clear();
      this.#stamp = null;
      this.unit = parseFloat(style.fontSize) / 14; // marks grow with the text on a wall
    }
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    context.clearRect(0, 0, size.x, size.y);
    Object.assign(context, { lineJoin: "round", lineCap: "round", textAlign: "center", textBaseline: "middle" });
    return this;
  }

  pixel([x, y]) {
    return [(x - this.left) * this.scale, (this.top - y) * this.scale];
  }

  /** So many metres in pixels, in steps of a half, between two limits. */
  sized(metres, least, most) {
    return Math.max(least, Math.min(most, Math.round(2 * metres * this.scale) / 2));
  }

  sees([x, y]) {
    return x >= this.left && x <= this.right && y >= this.bottom && y <= this.top;
  }

  /** One shape from several lines or rings. */
  lines(lines, look) {
    this.context.beginPath();
    for (const line of lines) {
      line.forEach((place, index) => this.context[index ? "lineTo" : "moveTo"](...this.pixel(place)));
      if (look.fill) this.context.closePath();
    }
    this.#finish(look);
  }

  circle(place, radius, look) {
    this.context.beginPath();
    this.context.arc(...this.pixel(place), radius, 0, 2 * Math.PI);
    this.#finish(look);
  }

  /** A marker. Copying a picture of it to whole pixels is much faster than drawing thousands of circles. */
  dot(place, radius, colour, alpha = 1) {
    if (this.#stamp?.colour !== colour || this.#stamp.radius !== radius) this.#takeStamp(radius, colour);
    const { picture, side } = this.#stamp;
    const { context, ratio } = this;
    const [x, y] = this.pixel(place);
    context.globalAlpha = alpha;
    context.drawImage(picture, Math.round((x - side / 2) * ratio) / ratio, Math.round((y - side / 2) * ratio) / ratio, side, side);
  }

  #takeStamp(radius, colour) {
    const key = colour + radius;
    if (!this.#stamps.has(key)) {
      const picture = drawDot(radius * this.unit * this.ratio, colour);
      this.#stamps.set(key, { radius, colour, picture, side: picture.width / this.ratio });
    }
    this.#stamp = this.#stamps.get(key);
  }

  /** Text centred `down` pixels below a place. */
  text(place, text, { colour = colours.text, size = 12, down = 0, alpha = 1 } = {}) {
    const { context } = this;
    const [x, y] = this.pixel(place);
    this.#setFont(size);
    Object.assign(context, { globalAlpha: alpha, fillStyle: colour, strokeStyle: colours.night, lineWidth: 3 });
    context.strokeText(text, x, y + down * this.unit);
    context.fillText(text, x, y + down * this.unit);
  }

  /** A plate with `words`, each on its own ground, if it is no wider than `room` metres. */
  sign(place, words, size, room) {
    const { context } = this;
    const gap = 0.45 * size * this.unit;
    this.#setFont(size);
    const widths = words.map(({ text }) => context.measureText(text).width + 2 * gap);
    const width = widths.reduce((sum, each) => sum + each);
    if (width > room * this.scale) return false;
    let [x, y] = this.pixel(place);
    x -= width / 2;
    words.forEach(({ text, ink, ground }, index) => {
      const [left, right] = [index === 0, index === words.length - 1].map((atEnd) => (atEnd ? 0.7 * gap : 0));
      context.beginPath();
      context.roundRect(x, y - 1.75 * gap, widths[index], 3.4 * gap, [left, right, right, left]);
      this.#finish({ fill: ground, tint: 0.92 });
      Object.assign(context, { fillStyle: ink, globalAlpha: 1 }).fillText(text, x + widths[index] / 2, y);
      x += widths[index];
    });
    return true;
  }

  #setFont(size) {
    this.context.font = `600 ${size * this.unit}px ${style.fontFamily}`;
  }

  #finish({ stroke, fill, alpha = 1, tint = 0.12, width = 1 }) {
    if (fill) Object.assign(this.context, { fillStyle: fill, globalAlpha: alpha * tint }).fill("evenodd");
    if (stroke) Object.assign(this.context, { strokeStyle: stroke, globalAlpha: alpha, lineWidth: width * this.unit }).stroke();
  }
}

function drawDot(radius, colour) {
  const side = 2 * Math.ceil(radius * 1.2);
  const context = new OffscreenCanvas(side, side).getContext("2d");
  context.arc(side / 2, side / 2, radius, 0, 2 * Math.PI);
  Object.assign(context, { fillStyle: colour, strokeStyle: colours.night, lineWidth: radius / 3 }).fill();
  context.stroke();
  return context.canvas.transferToImageBitmap();
}
