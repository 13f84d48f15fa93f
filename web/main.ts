import { View } from './ui/view.js';
import { startImage } from './views/image.js';
import { startSound } from './views/sound.js';
import { startSpeed } from './views/speed.js';
import { startTensor } from './views/tensor.js';

const STARTERS = { sound: startSound, image: startImage, tensor: startTensor, speed: startSpeed };
const started = new Set<string>();

/** Shows the view that the address names, starting it the first time. */
function route(): void {
  const wanted = location.hash.slice(1);
  const current = Object.hasOwn(STARTERS, wanted) ? wanted : 'sound';
  for (const [name, start] of Object.entries(STARTERS)) {
    const section = document.querySelector(`[data-view="${name}"]`) as HTMLElement;
    section.hidden = name !== current;
    document
      .querySelector(`nav [href="#${name}"]`)
      ?.setAttribute('aria-current', `${name === current}`);
    if (name !== current || started.has(name)) continue;
    started.add(name);
    start(new View(section));
  }
}

addEventListener('hashchange', route);
route();
