export * from './dashboard';
export * from './options';
export * from './quota-alarms';
