import type { Command } from 'commander';

export function addObjects(_program: Command): void {}
export function addSuggest(_program: Command): void {}
